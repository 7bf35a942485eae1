#pragma once

#include <tarry/base/file.h>
#include <tarry/record/process/target.h>

namespace tarry {

/// A process that was running before the recording, and runs on after it.
class RunningProcess final : public Target {
 public:
  /// Throws if there is no such process. Its arguments may hold secrets, so its command is only its name unless
  /// `keeps_arguments`.
  RunningProcess(pid_t pid, bool keeps_arguments);

  pid_t pid() const override { return pid_; }
  std::vector<std::string> command() const override { return command_; }
  void start() override {}
  bool reap() override;
  bool has_ended() const override;
  int exit_status() const override { return 0; }
  std::string ending() const override { return "the process ended"; }

 private:
  pid_t pid_;
  Descriptor handle_;
  std::vector<std::string> command_;
};

}  // namespace tarry
