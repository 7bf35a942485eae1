#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tarry/base/time.h>

namespace tarry {

struct RecordOptions {
  std::vector<std::string> command;
  /// NAME=VALUE settings for the program.
  std::vector<std::string> environment;
  /// Samples for each second of CPU time.
  uint32_t rate = 1000;
  /// How much of the program's start is left out.
  Nanoseconds delay = 0;
  /// Counts from the end of the delay.
  std::optional<Nanoseconds> time_limit;
};

struct RecordProgress {
  Nanoseconds elapsed = 0;
  uint64_t samples = 0;
};

struct RecordOutcome {
  /// As a shell gives it: the program's status, or 128 plus the signal that ended it. Zero after the time limit.
  int exit_status = 0;
  /// Why the profile stops before the program did; empty if it does not.
  std::string store_failure;
};

/// Is told how a recording goes, in the process and thread that started it.
class RecordObserver {
 public:
  virtual ~RecordObserver() = default;
  virtual void on_progress(const RecordProgress& /*progress*/) {}
  /// Sampling has stopped for this reason. The program runs on.
  virtual void on_store_failure(const std::string& /*reason*/) {}
};

}  // namespace tarry
