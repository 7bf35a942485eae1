#pragma once

#include <string>
#include <vector>

#include <tarry/model/run.h>

namespace tarry {

/// An event that is sampled beside the CPU clock.
struct Counter {
  Metric metric;
  uint32_t type = 0;
  uint64_t config = 0;

  bool is_hardware() const;
};

/// A name as `perf list` gives it, or `r` and a raw code in hexadecimal. Throws a usage error that lists the names.
Counter counter_named(const std::string& name);

/// What `-t counters` samples unless events are named.
std::vector<std::string> default_counter_names();

}  // namespace tarry
