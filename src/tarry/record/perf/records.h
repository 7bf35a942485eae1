#pragma once

// Decodes the records of the events that `open_perf_events` sets up.

#include <tarry/record/perf/ring.h>
#include <tarry/record/tasks/mapped_modules.h>
#include <tarry/record/tasks/stack_capture.h>

namespace tarry {

/// The thread that was running when the kernel wrote a record, and the time.
struct RecordOrigin {
  pid_t pid = 0;
  pid_t tid = 0;
  Nanoseconds time = 0;
  uint64_t event_id = 0;
};

/// The body of PERF_RECORD_FORK and PERF_RECORD_EXIT.
struct TaskRecord {
  pid_t pid = 0;
  pid_t parent_pid = 0;
  pid_t tid = 0;
  pid_t parent_tid = 0;
};

RecordOrigin origin_of(const PerfRecord& record);
/// Fills `snapshot` in place, to reuse its memory. Returns how many events the sample stands for.
uint64_t decode_sample(const PerfRecord& record, ThreadSnapshot& snapshot);
MappingEvent decode_mapping(const PerfRecord& record);

}  // namespace tarry
