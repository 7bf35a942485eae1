#pragma once

#include <sys/types.h>

#include <tarry/record/perf/ring.h>

namespace tarry {

/// The perf events of a recording. They start when the process calls exec, and pass to all its threads and children.
struct PerfEvents {
  /// One for each CPU: samples and context switches.
  std::vector<Ring> sample_rings;
  /// One for each CPU: threads and mappings. They are apart so that a flood of samples cannot push them out.
  std::vector<Ring> task_rings;
  Nanoseconds period = 0;
  bool samples_kernel = false;
  /// How long a busy CPU takes to fill its ring.
  Nanoseconds ring_duration = 0;
};

/// The most samples a second that the kernel allows.
uint32_t highest_sample_rate();

/// Throws with the cause and the fix if the kernel refuses.
PerfEvents open_perf_events(pid_t pid, uint32_t rate);

}  // namespace tarry
