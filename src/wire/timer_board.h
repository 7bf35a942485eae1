#pragma once

#include <cstdint>

namespace tarry::wire {

struct TimerBoard {
  /// The CPU time between samples, if that is longer than the kernel's tick.
  uint64_t period;
  /// Perf events sample the rest.
  bool wants_only_kernel;
};

}  // namespace tarry::wire
