#pragma once

#include <span>

#include <tarry/unwind/cpu.h>

namespace tarry {

/// How the kernel reports the registers of the processor that tarry runs on.
struct HostCpu {
  static constexpr int kProgramCounter = -1;

  const unwind::Cpu& cpu;
  /// For `sample_regs_user`.
  uint64_t register_mask;
  /// The DWARF number of each register in a sample, in order.
  std::span<const int> registers;
  /// The same for the arguments of a system call.
  std::array<unsigned, 6> call_arguments;
};

extern const HostCpu kHostCpu;

}  // namespace tarry
