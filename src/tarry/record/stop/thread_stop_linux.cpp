#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include <cerrno>
#include <csignal>

#include <fmt/core.h>

#include <tarry/base/file.h>
#include <tarry/base/text.h>
#include <tarry/record/stop/thread_stop.h>
#include <tarry/record/tasks/proc_files.h>

namespace tarry {
namespace {

#ifdef __x86_64__
constexpr bool kCanStop = true;
#else
constexpr bool kCanStop = false;
#endif

}  // namespace

std::string obstacle_to_stopping(pid_t pid) {
  if (!kCanStop) return "The stop sampler works only on x86-64.";
  // Where the call is allowed, this fails only because nothing is attached.
  if (ptrace(PTRACE_INTERRUPT, pid, nullptr, nullptr) != 0 && errno != ESRCH) {
    return "A seccomp filter or sandbox forbids ptrace. For Docker, add --cap-add SYS_PTRACE.";
  }
  // Opening this takes the same right as attaching.
  if (!Descriptor(open(fmt::format("/proc/{}/mem", pid).c_str(), O_RDONLY | O_CLOEXEC)) && errno != ESRCH) {
    return fmt::format(
        "This user may not trace process {}. Run tarry as root{}.", pid,
        ptrace_scope() == 0 ? "" : ", or for your own processes: sudo sysctl kernel.yama.ptrace_scope=0");
  }
  if (!contains(read_file(fmt::format("/proc/{}/status", pid)).value_or(""), "\nTracerPid:\t0\n")) {
    return fmt::format("A debugger or tracer already holds process {}. Detach it first.", pid);
  }
  return {};
}

uint64_t ptrace_scope() { return parse_unsigned(kernel_setting("yama/ptrace_scope")).value_or(0); }

bool request_stop(pid_t tid) {
  ptrace(PTRACE_SEIZE, tid, nullptr, nullptr);  // It fails if an earlier request still stands, which serves as well.
  return ptrace(PTRACE_INTERRUPT, tid, nullptr, nullptr) == 0;
}

ThreadStop::ThreadStop(pid_t tid) : tid_(tid) {
  siginfo_t cause{};
  has_stopped_ = ptrace(PTRACE_GETSIGINFO, tid, nullptr, &cause) == 0;
  if (!has_stopped_) return;
  const bool is_signal = cause.si_code != (cause.si_signo | (PTRACE_EVENT_STOP << 8));
  signal_ = is_signal ? cause.si_signo : 0;
  read_registers();
}

void ThreadStop::read_registers() {
#ifdef __x86_64__
  constexpr uint64_t kCodeSegment32 = 0x23;
  user_regs_struct state{};
  if (ptrace(PTRACE_GETREGS, tid_, nullptr, &state) != 0) return;
  snapshot_ = {.time = monotonic_now(), .is_32_bit = state.cs == kCodeSegment32};
  unwind::Registers& registers = snapshot_.registers.emplace();
  registers.pc = {state.rip};
  int number = 0;
  for (const uint64_t value : {state.rax, state.rdx, state.rcx, state.rbx, state.rsi, state.rdi, state.rbp, state.rsp,
                               state.r8, state.r9, state.r10, state.r11, state.r12, state.r13, state.r14, state.r15}) {
    registers.set(number++, value);
  }
#endif
}

ThreadStop::~ThreadStop() {
  if (has_stopped_) ptrace(PTRACE_DETACH, tid_, nullptr, static_cast<long>(signal_));
}

}  // namespace tarry
