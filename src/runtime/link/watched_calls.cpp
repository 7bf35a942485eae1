#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <runtime/link/sandbox.h>
#include <runtime/link/watched_calls.h>
#include <sys/ptrace.h>

namespace tarry::runtime {
namespace {

void note_sandbox(bool is_strict, bool is_filter, long program) {
  // Libraries probe for support with a null filter.
  if (is_strict || (is_filter && program != 0)) enter_sandbox(is_strict ? nullptr : to_pointer<sock_fprog>(program));
}

void note_prctl(int option, long mode, long program) {
  if (option == PR_SET_TSC && static_cast<int>(mode) == PR_TSC_SIGSEGV) is_tsc_forbidden = true;
  if (option == PR_SET_SECCOMP) note_sandbox(mode == SECCOMP_MODE_STRICT, mode == SECCOMP_MODE_FILTER, program);
}

void note_ptrace(int request) {
  if (request == PTRACE_TRACEME && signal_hooks != nullptr) signal_hooks->before_tracing();
}

}  // namespace

TARRY_NEXT NextFunction<long(long, long, long, long, long, long, long)> next_syscall("syscall");

long watch_system_call(long number, long a, long b, long c, long d, long e, long f) {
  const auto first = static_cast<int>(a);
  if (number == SYS_io_uring_enter && static_cast<unsigned>(c) != 0) {
    const SignalHeld held;
    return next_syscall(number, a, b, c, d, e, f);
  }
  if (number == SYS_prctl) note_prctl(first, b, c);
  if (number == SYS_ptrace) note_ptrace(first);
  if (number == SYS_seccomp)
    note_sandbox(first == SECCOMP_SET_MODE_STRICT && static_cast<int>(b) == 0, first == SECCOMP_SET_MODE_FILTER, c);
  if (number == SYS_rt_sigaction && signal_hooks != nullptr && signal_hooks->replace_action(first, b, c)) return 0;
  return next_syscall(number, a, b, c, d, e, f);
}

TARRY_DEFINE(int, prctl, int option, long second, long third, long fourth, long fifth) {
  TARRY_NEXT static NextFunction<int(int, long, long, long, long)> next("prctl");
  note_prctl(option, second, third);
  return next(option, second, third, fourth, fifth);
}

TARRY_DEFINE(long, ptrace, int request, long pid, long address, long data) {
  TARRY_NEXT static NextFunction<long(int, long, long, long)> next("ptrace");
  note_ptrace(request);
  return next(request, pid, address, data);
}

// A runtime that watches more system calls has its own.
TARRY_EXPORT __attribute__((weak)) long replacement_of_syscall(long, long, long, long, long, long, long) asm("syscall");
long replacement_of_syscall(long number, long a, long b, long c, long d, long e, long f) {
  return pass_system_call(number, a, b, c, d, e, f);
}

}  // namespace tarry::runtime
