#include <pthread.h>
#include <runtime/link/watched_calls.h>
#include <runtime/ticks/host_cpu.h>
#include <runtime/ticks/tick_signal.h>
#include <runtime/ticks/ticks.h>

#include <bit>

namespace tarry::runtime {
namespace {

using Handler = void (*)(int, siginfo_t*, void*);

constinit KernelAction own_action{};
/// What the signal would do without tarry. Its address also marks the timers' signals.
constinit KernelAction usual_action{};
constinit std::atomic<bool> has_stopped = false;
constinit std::atomic<long> process_with_ticks = 0;
constinit std::atomic<long> traced_process = 0;

long change_action(int signal, const KernelAction* action, KernelAction* previous) {
  return system_call(SYS_rt_sigaction, signal, action, previous, sizeof action->mask);
}

bool is_handler(const KernelAction& action) { return action.handler != SIG_DFL && action.handler != SIG_IGN; }

uint64_t mask_of(const ucontext_t& context) { return context.uc_sigmask.__val[0]; }

/// A cancelled thread unwinds from in here, and must run its destructors with its own signals.
void pass_signal_on(siginfo_t* cause, ucontext_t& context) {
  const KernelAction usual = usual_action;
  if (usual.handler == SIG_DFL) {
    change_action(kTickSignal, &usual, nullptr);
    system_call(SYS_tkill, system_call(SYS_gettid), kTickSignal);
  } else if (is_handler(usual)) {
    const uint64_t mask = mask_of(context) | usual.mask | kTickSignalBit;
    system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
    std::bit_cast<Handler>(usual.handler)(kTickSignal, cause, &context);
  }
}

/// When one of the program's signals interrupts a system call in which a tick fell, the tick's signal is delivered
/// first, and it decides that the call starts again. The program's signal may have been meant to end it.
void let_other_signal_interrupt(ucontext_t& context) {
  uint64_t pending = 0;
  if (!is_about_to_restart(context.uc_mcontext) || system_call(SYS_rt_sigpending, &pending, sizeof pending) != 0)
    return;
  pending &= ~(mask_of(context) | kTickSignalBit);
  for (; pending != 0; pending &= pending - 1) {
    KernelAction action{};
    change_action(std::countr_zero(pending) + 1, nullptr, &action);
    if (!is_handler(action)) continue;
    if ((action.flags & SA_RESTART) == 0) fail_interrupted_call(context.uc_mcontext);
    return;
  }
}

void on_tick_signal(int /*signal*/, siginfo_t* cause, void* erased) {
  auto& context = *static_cast<ucontext_t*>(erased);
  if (cause->si_code != SI_TIMER || cause->si_value.sival_ptr != &usual_action) return pass_signal_on(cause, context);
  on_tick(registers_in(context.uc_mcontext));
  let_other_signal_interrupt(context);
}

void take_signal() {
  KernelAction current{};
  if (has_stopped || change_action(kTickSignal, nullptr, &current) != 0 || current.handler == own_action.handler)
    return;
  usual_action = current;
  change_action(kTickSignal, &own_action, nullptr);
}

void stop_signals() {
  has_stopped = true;
  const KernelAction ignore{SIG_IGN};
  change_action(kTickSignal, &ignore, nullptr);
}

void before_tracing() {
  traced_process = system_call(SYS_getpid);
  stop_ticks();
}

/// Some programs reset every signal, and go around the C library to reach them all.
bool replace_action(long signal, long action, long previous) {
  if (signal != kTickSignal) return false;
  const KernelAction before = usual_action;
  if (action != 0 && is_readable(action)) usual_action = *to_pointer<KernelAction>(action);
  if (previous != 0 && is_readable(previous)) *to_pointer<KernelAction>(previous) = before;
  return true;
}

}  // namespace

void handle_tick_signal() {
  // The C library's way back from a handler has unwind rules, and it gives that only to signals that it allows.
  struct sigaction action{};
  action.sa_sigaction = on_tick_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  KernelAction borrowed{};
  if (change_action(SIGTRAP, nullptr, &borrowed) != 0 || is_forbidden(SYS_rt_sigreturn)) return stop_signals();
  sigaction(SIGTRAP, &action, nullptr);
  change_action(SIGTRAP, &borrowed, &own_action);
  own_action.mask = ~uint64_t{0};
  take_signal();
  static constexpr SignalHooks kHooks{stop_signals, before_tracing, replace_action, kTickSignalBit};
  signal_hooks = &kHooks;
  system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, &kTickSignalBit, nullptr, sizeof kTickSignalBit);
}

int create_tick_timer() {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kTickSignal;
  event.sigev_value.sival_ptr = &usual_action;
  event._sigev_un._tid = static_cast<int>(system_call(SYS_gettid));
  int timer = -1;
  // A tracer may follow the threads and children of the one that it traces.
  if (traced_process == process_with_ticks && traced_process != 0) return -1;
  process_with_ticks = system_call(SYS_getpid);
  if (has_stopped || system_call(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) return -1;
  const itimerspec every_tick{to_timespec(kMicrosecond), to_timespec(kMicrosecond)};
  system_call(SYS_timer_settime, timer, 0, &every_tick, nullptr);
  return timer;
}

/// The C library installs its own handler on the first call. That one ignores ticks, so a few may be lost.
TARRY_DEFINE(int, pthread_cancel, pthread_t thread) {
  TARRY_NEXT static NextFunction<int(pthread_t)> next("pthread_cancel");
  const int error = next(thread);
  if (own_action.handler != nullptr) take_signal();
  return error;
}

}  // namespace tarry::runtime
