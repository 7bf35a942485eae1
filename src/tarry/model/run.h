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

/// What was recorded. Empty or zero means unknown.
struct Run {
  std::string template_name;
  std::vector<std::string> command;
  std::string system;
  Nanoseconds started = 0;  ///< Since the Unix epoch. Sample times count from here.
  uint32_t requested_rate = 0;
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
};

}  // namespace tarry
