#include <numeric>

#include <tarry/record/perf/host_cpu.h>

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

const HostCpu kHostCpu{unwind::kArm64, (uint64_t{1} << kRegisters.size()) - 1, kRegisters};

}  // namespace tarry
