#pragma once

// What a forked process does to become the program. `gate` is its socket to the recorder: a byte from there starts a
// run, and the answer is the `errno` of a failed exec, or else a zero or the end of the socket.

#include <csignal>
#include <cstdint>
#include <string>
#include <vector>

namespace tarry {

struct Launch {
  std::vector<std::string> command;
  /// NAME=VALUE settings.
  std::vector<std::string> environment;
  /// These come after all others, even where a name is there already.
  std::vector<std::string> last_settings;
  sigset_t signal_mask{};
  /// Unless it is zero, the process stays as the parent of up to this many runs, and sends the duration of each that
  /// succeeds. It ends as the first that fails does.
  uint32_t timed_runs = 0;
};

[[noreturn]] void launch_when_told(int gate, Launch launch);

}  // namespace tarry
