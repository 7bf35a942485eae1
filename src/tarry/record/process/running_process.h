#pragma once

#include <tarry/base/file.h>
#include <tarry/record/process/target.h>

namespace tarry {

/// A process that was running before the recording, and runs on after it.
class RunningProcess final : public Target {
 public:
  /// Throws if there is no such process.
  explicit RunningProcess(pid_t pid);

  pid_t pid() const override { return pid_; }
  /// Only its name: the arguments of someone else's process may hold secrets.
  std::vector<std::string> command() const override { return {name_}; }
  void start() override {}
  bool reap() override;
  bool has_ended() const override;
  int exit_status() const override { return 0; }
  std::string ending() const override { return "the process ended"; }
  Nanoseconds cpu_time() const override { return 0; }

 private:
  pid_t pid_;
  Descriptor handle_;
  std::string name_;
};

}  // namespace tarry
