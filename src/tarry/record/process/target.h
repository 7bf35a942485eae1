#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include <tarry/base/time.h>

namespace tarry {

/// The process that a recording is about.
class Target {
 public:
  virtual ~Target() = default;

  virtual pid_t pid() const = 0;
  virtual std::vector<std::string> command() const = 0;
  /// Throws if it cannot start.
  virtual void start() = 0;
  /// The duration of a timed run that has ended since the last call. The next one waits for `start_again`.
  virtual std::optional<Nanoseconds> take_finished_run() { return std::nullopt; }
  virtual void start_again() {}
  virtual void start_no_more() {}
  /// Collects the children and traced threads that have ended. False if none is left.
  virtual bool reap() = 0;
  virtual bool has_ended() const = 0;
  /// As a shell gives it.
  virtual int exit_status() const = 0;
  /// "exited with status 0", "killed by SIGSEGV"
  virtual std::string ending() const = 0;
  /// The processes that `reap` has collected since the last call, each with its CPU time and that of those it waited
  /// for.
  virtual std::vector<std::pair<pid_t, Nanoseconds>> take_reaped() { return {}; }
};

}  // namespace tarry
