#pragma once

// Stops a thread with ptrace for as long as it takes to copy its registers and stack. Between samples nothing is
// attached, so the program's signals, forks and execs go their usual way.

#include <sys/types.h>

#include <tarry/record/tasks/stack_capture.h>

namespace tarry {

/// Why this process cannot stop `pid`, and how to allow it; empty if it can.
std::string obstacle_to_stopping(pid_t pid);

/// The Yama security module's restriction on tracing; zero is none.
uint64_t ptrace_scope();

/// The thread stops soon after, or has already. False if it is gone, or is not this process's to stop.
bool request_stop(pid_t tid);

/// Lets the thread go on when it is destroyed.
class ThreadStop {
 public:
  explicit ThreadStop(pid_t tid);
  ThreadStop(const ThreadStop&) = delete;
  ThreadStop& operator=(const ThreadStop&) = delete;
  ~ThreadStop();

  /// Whether the thread has stopped yet.
  explicit operator bool() const { return has_stopped_; }
  /// Without the stack.
  const ThreadSnapshot& snapshot() const { return snapshot_; }

 private:
  void read_registers();

  pid_t tid_;
  bool has_stopped_ = false;
  /// The thread was about to get this signal.
  int signal_ = 0;
  ThreadSnapshot snapshot_;
};

}  // namespace tarry
