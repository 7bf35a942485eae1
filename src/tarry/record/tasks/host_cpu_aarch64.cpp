#include <numeric>

#include <tarry/record/tasks/host_cpu.h>

namespace tarry {
namespace {

// x0 to x30 and sp are in DWARF's order, and pc follows.
constexpr auto kRegisters = [] {
  std::array<int, 33> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  numbers.back() = HostCpu::kProgramCounter;
  return numbers;
}();

}  // namespace

const HostCpu kHostCpu{unwind::kArm64, (uint64_t{1} << kRegisters.size()) - 1, kRegisters, {0, 1, 2, 3, 4, 5}};

}  // namespace tarry
