#pragma once

// The system calls of the program's that the runtime must know of, whether they are made by name or through `syscall`.

#include <runtime/link/next_function.h>
#include <runtime/link/system.h>

#include <csignal>

namespace tarry::runtime {

/// What a runtime that sends itself signals does about them.
struct SignalHooks {
  /// A sandbox that forbids returning from a handler is about to begin.
  void (*stop_signals)();
  /// The calling thread's parent is about to trace it, and would be told of each signal.
  void (*before_tracing)();
  /// Takes the place of rt_sigaction, if it returns true.
  bool (*replace_action)(long signal, long action, long previous);
  /// The signal, as a mask.
  uint64_t mask;
};
inline constinit const SignalHooks* signal_hooks = nullptr;

long watch_system_call(long number, long a, long b, long c, long d, long e, long f);
extern NextFunction<long(long, long, long, long, long, long, long)> next_syscall;

/// What the C library's `syscall` does.
[[gnu::always_inline]] inline long pass_system_call(long number, long a, long b, long c, long d, long e, long f) {
  if (number == SYS_seccomp || number == SYS_prctl || number == SYS_rt_sigaction || number == SYS_ptrace ||
      number == SYS_io_uring_enter)
    return watch_system_call(number, a, b, c, d, e, f);
  return next_syscall(number, a, b, c, d, e, f);
}

/// io_uring alone sends a due timer's signal in the midst of a wait, which that then ends. So the signal is held back.
class SignalHeld {
 public:
  SignalHeld() { change(SIG_BLOCK); }
  SignalHeld(const SignalHeld&) = delete;
  SignalHeld& operator=(const SignalHeld&) = delete;
  ~SignalHeld() {
    if (signal_hooks != nullptr && (before_ & signal_hooks->mask) == 0) change(SIG_UNBLOCK);
  }

 private:
  void change(int how) {
    if (signal_hooks != nullptr) system_call(SYS_rt_sigprocmask, how, &signal_hooks->mask, &before_, sizeof before_);
  }

  uint64_t before_ = 0;
};

}  // namespace tarry::runtime
