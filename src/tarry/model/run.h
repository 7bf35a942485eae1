#pragma once

#include <string>
#include <vector>

#include <tarry/base/time.h>

namespace tarry {

/// What samples are weighed in.
struct Metric {
  std::string name;
  std::string unit;
};

constexpr const char* kUnitNanoseconds = "ns";
constexpr const char* kUnitBytes = "bytes";
constexpr const char* kUnitCycles = "cycles";
constexpr const char* kUnitEvents = "events";
constexpr const char* kUnitCount = "count";

constexpr const char* kCpuTime = "cpu-time";
/// All of each thread's time. The stacks of a thread that is not running end in a marker that says why.
constexpr const char* kWallTime = "wall-time";
/// Waits for what is outside the program: sleeps, timeouts, devices and other programs.
constexpr const char* kWaitTime = "wait-time";

/// The metrics of a heap profile, whose samples are allocations.
namespace heap_metric {
constexpr const char* kAllocations = "allocations";
constexpr const char* kBytes = "bytes";
constexpr const char* kPeak = "peak";      ///< Bytes held when the heap was largest.
constexpr const char* kLive = "live";      ///< Bytes held at the end.
constexpr const char* kLeaked = "leaked";  ///< In place of `kLive`, where the program can no longer free them.
constexpr const char* kKeptByRuntime = "runtime-kept";  ///< Held until exit by the C or C++ library.
constexpr const char* kShortLived = "short-lived";      ///< Blocks freed before their thread's next allocation.
// Anonymous mappings.
constexpr const char* kMapped = "mapped";
constexpr const char* kMappedPeak = "mapped-peak";
constexpr const char* kMappedLive = "mapped-live";
}  // namespace heap_metric

constexpr std::string_view kTimerSampler = "timer";

/// What was recorded. Empty or zero means unknown.
struct Run {
  std::string template_name;
  std::vector<std::string> command;
  std::string system;
  Nanoseconds started = 0;  ///< Since the Unix epoch. Sample times count from here.
  /// For the timer sampler, no more than the kernel's tick allows.
  uint32_t requested_rate = 0;
  Nanoseconds delay = 0;  ///< How much of the start was left out.
  /// "perf", "timer" or "stop", where tarry had that choice.
  std::string sampler;
};

/// How the recording went, as of the last data read. Zero means unknown.
struct RunStatus {
  Nanoseconds duration = 0;
  /// How it ended, as a phrase: "exited with status 0".
  std::string ending;
  /// How long the threads were on a CPU, as the scheduler tells it.
  Nanoseconds cpu_time = 0;
  /// The part of `cpu_time` that threads ran after their last sample.
  Nanoseconds tail_time = 0;
  uint64_t samples = 0;
  uint64_t lost_samples = 0;
  /// Lost news of threads and libraries.
  uint64_t lost_events = 0;
  /// The part of `cpu_time` that the sampler could not see at its rate.
  Nanoseconds unseen_time = 0;
};

}  // namespace tarry
