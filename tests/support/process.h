#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include <tarry/base/file.h>

namespace tarry::testing {

struct Finished {
  /// As a shell gives it.
  int status = -1;
  std::string output;
  std::string errors;
};

/// A shell command in a session of its own, with the built tarry on its PATH. Whatever is left of it is killed in the
/// end.
class Process {
 public:
  enum Streams : uint8_t { Files, Terminal };

  Process(const std::string& folder, const std::string& command, Streams streams = Files);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  /// For a terminal: types `keys`, or reads on until `text` has appeared.
  void type(std::string_view keys) const;
  bool shows(std::string_view text);
  Finished wait();

 private:
  bool read_terminal();

  pid_t pid_ = 0;
  bool has_ended_ = false;
  Descriptor output_;
  Descriptor errors_;
  Descriptor terminal_;
  std::string screen_;
};

/// Waits for `condition`, for longer than even a busy machine needs.
bool eventually(const std::function<bool()>& condition);

bool is_running(pid_t pid);
pid_t parent_of(pid_t pid);

}  // namespace tarry::testing
