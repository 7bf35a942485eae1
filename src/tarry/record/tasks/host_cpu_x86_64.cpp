#include <tarry/record/tasks/host_cpu.h>

namespace tarry {
namespace {

// ax, bx, cx, dx, si, di, bp, sp and ip are bits 0 to 8; r8 to r15 are bits 16 to 23.
constexpr std::array kRegisters{0, 3, 2, 1, 4, 5, 6, 7, HostCpu::kProgramCounter, 8, 9, 10, 11, 12, 13, 14, 15};

}  // namespace

const HostCpu kHostCpu{unwind::kX64, 0xFF01FF, kRegisters, {5, 4, 1, 10, 8, 9}};

}  // namespace tarry
