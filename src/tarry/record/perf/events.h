#pragma once

#include <sys/types.h>

#include <unordered_map>

#include <tarry/record/options.h>
#include <tarry/record/perf/counters.h>
#include <tarry/record/perf/ring.h>
#include <tarry/record/tasks/family.h>

namespace tarry {

/// The perf events of a recording. They pass to all new threads and children.
struct PerfEvents {
  /// One for each CPU: samples and context switches.
  std::vector<Ring> sample_rings;
  /// One for each CPU: threads and mappings. They are apart so that a flood of samples cannot push them out. Where
  /// descriptors are short there are none, and the other rings take their records.
  std::vector<Ring> task_rings;
  /// The events of further threads and of counters, which write to those rings.
  std::vector<Descriptor> guests;
  std::vector<Counter> counters;
  /// From the kernel's id to an index into `counters`.
  std::unordered_map<uint64_t, size_t> counter_of_event;
  std::string why_fewer_counters;
  Nanoseconds period = 0;
  bool samples_kernel = false;
  /// How long a busy CPU takes to fill its ring.
  Nanoseconds ring_duration = 0;
};

/// The events of a launched program start when it calls exec. Throws with the cause if the kernel refuses.
PerfEvents open_perf_events(const std::vector<Family::Member>& threads, const RecordOptions& options);

}  // namespace tarry
