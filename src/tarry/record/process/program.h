#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include <tarry/base/file.h>

namespace tarry {

/// A program that this process launches, with all the processes that it starts. This process must have no other
/// children.
class Program {
 public:
  /// Forks a process that waits for `start`. If this object is destroyed first, the program never runs.
  Program(const std::vector<std::string>& command, const std::vector<std::string>& environment,
          const sigset_t& signal_mask);

  pid_t pid() const { return pid_; }

  /// Throws if the program cannot start.
  void start();

  /// Collects the processes that have ended. False if none is left.
  bool reap();
  /// Whether the first process has ended, as of the last `reap`.
  bool has_ended() const { return wait_status_.has_value(); }
  /// As a shell gives it.
  int exit_status() const;
  /// "exited with status 0", "killed by SIGSEGV"
  std::string ending() const;
  /// User and system time of the first process and those it waited for, once it has ended.
  Nanoseconds cpu_time() const { return cpu_time_; }

  static std::vector<pid_t> living_processes();
  /// Returns how many processes got the signal.
  static size_t signal_all(int number);

 private:
  std::string name_;
  pid_t pid_ = 0;
  /// One byte down starts the program. Then `errno` comes back, or exec closes the socket.
  Descriptor gate_;
  std::optional<int> wait_status_;
  Nanoseconds cpu_time_ = 0;
};

}  // namespace tarry
