#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include <tarry/base/file.h>
#include <tarry/record/process/launch.h>
#include <tarry/record/process/target.h>

namespace tarry {

/// A program that this process launches, with all the processes that it starts. This process must have no other
/// children.
class Program final : public Target {
 public:
  /// Forks a process that waits for `start`. If this object is destroyed first, the program never runs.
  Program(const Launch& launch, bool follows_daemons);

  pid_t pid() const override { return pid_; }
  std::vector<std::string> command() const override { return command_; }
  void start() override;
  std::optional<Nanoseconds> take_finished_run() override;
  void start_again() override;
  void start_no_more() override;
  bool reap() override;
  /// As of the last `reap`.
  bool has_ended() const override { return wait_status_ && (!follows_daemons_ || is_alone_); }
  int exit_status() const override;
  std::string ending() const override;
  std::vector<std::pair<pid_t, Nanoseconds>> take_reaped() override { return std::exchange(reaped_, {}); }

  static std::vector<pid_t> living_processes();
  /// Returns how many processes got the signal.
  static size_t signal_all(int number);

 private:
  std::vector<std::string> command_;
  pid_t pid_ = 0;
  Descriptor gate_;
  std::optional<int> wait_status_;
  bool follows_daemons_;
  /// This process has no children left.
  bool is_alone_ = false;
  /// What the forked process took before it was told to start.
  Nanoseconds cpu_time_before_ = 0;
  std::vector<std::pair<pid_t, Nanoseconds>> reaped_;
};

}  // namespace tarry
