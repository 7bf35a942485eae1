#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include <tarry/base/file.h>

namespace tarry {

struct StopRequest {
  int signal = 0;
  /// The terminal sent it to the whole foreground job, so the program must not get it a second time.
  bool reached_program = false;
};

struct CaughtSignal {
  int number = 0;
  bool from_terminal = false;
  /// The process that sent it; zero if none did.
  pid_t sender = 0;
};

/// Blocks some signals while it lives, and hands them over through a descriptor.
class CaughtSignals {
 public:
  explicit CaughtSignals(const std::vector<int>& numbers);
  CaughtSignals(const CaughtSignals&) = delete;
  CaughtSignals& operator=(const CaughtSignals&) = delete;
  ~CaughtSignals();

  int descriptor() const { return descriptor_.get(); }
  const sigset_t& previous_mask() const { return previous_mask_; }
  /// Does not wait.
  std::optional<CaughtSignal> next();

 private:
  sigset_t previous_mask_{};
  Descriptor descriptor_;
};

/// Those that stop or pause a recording, and all others that would end this process if the program sent them to its
/// process group.
std::vector<int> signals_to_catch();

/// Nothing for a signal that this process was told to ignore, as by nohup.
std::optional<StopRequest> stop_request_for(const CaughtSignal& signal);

/// "SIGSEGV"
std::string signal_name(int number);

}  // namespace tarry
