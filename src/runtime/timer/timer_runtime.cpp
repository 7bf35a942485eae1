// The timer sampler's runtime: it sends each thread's stack at the kernel's ticks, and its CPU time at both ends.

#include <cxxabi.h>
#include <linux/futex.h>
#include <pthread.h>
#include <runtime/link/next_function.h>
#include <runtime/stacks/linked_thread.h>
#include <runtime/ticks/ticks.h>
#include <sched.h>
#include <sys/prctl.h>
#include <wire/timer_board.h>

#include <utility>

namespace tarry::runtime {
namespace {

// The calling thread's CPU clocks that advance only at ticks, by a whole tick each time.
constexpr clockid_t kTickedTime = -4;
constexpr clockid_t kTickedUserTime = -3;

struct Ticks {
  Nanoseconds all = 0;
  Nanoseconds user = 0;

  static Ticks now() { return {read_clock(kTickedTime), read_clock(kTickedUserTime)}; }
};

/// Null unless this process is sampled.
constinit const wire::TimerBoard* board = nullptr;
constinit int32_t own_pid = 0;
constinit thread_local Ticks ticks_so_far;
constinit thread_local Nanoseconds since_sample = 0;

/// A thread gets a ring only at its first tick, which most brief and idle ones never have.
void post_cpu_time(wire::TaskNotice::Kind kind, bool starts_program = false) {
  const auto tid = static_cast<int32_t>(system_call(SYS_gettid));
  if (board == nullptr || tid < 0 || link_control() == nullptr) return;
  const auto parent = static_cast<int32_t>(tid == own_pid ? system_call(SYS_getppid) : 0);
  link_control()->tasks.post([&](wire::TaskNotice& notice) {
    notice = {kind, own_pid, tid, parent, starts_program ? executed_by(own_pid) : 0};
    system_call(SYS_prctl, PR_GET_NAME, notice.name.data());
    notice.cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
    notice.time = read_clock();
  });
}

void begin_process(bool starts_program) {
  own_pid = static_cast<int32_t>(system_call(SYS_getpid));
  if (own_pid < 0 || has_foreign_ids()) board = nullptr;
  if (board == nullptr) return;
  ticks_so_far = starts_program ? Ticks::now() : Ticks();
  post_cpu_time(wire::TaskNotice::Started, starts_program);
  start_ticks();
}

/// Taking a ring adds to the thread's list of robust mutexes, which the program may be in the midst of changing.
bool is_amid_robust_mutex() {
  robust_list_head* list = nullptr;
  size_t size = 0;
  return system_call(SYS_get_robust_list, 0, &list, &size) == 0 && list != nullptr && list->list_op_pending != nullptr;
}

/// The linker has this run before every other library's constructors, which can be much of a program's work.
[[gnu::constructor]] void start_timer_runtime() {
  find_next_functions();
  wire::LinkControl* control = link_control();
  if (control == nullptr) return;
  board = &wire::board_of<wire::TimerBoard>(*control);
  prepare_ticks();
  pthread_atfork(nullptr, nullptr, [] { begin_process(false); });
  abi::__cxa_atexit([](void* /*unused*/) { on_thread_end(); }, nullptr, nullptr);
  begin_process(true);
}

}  // namespace

std::optional<Inheritance> before_new_thread(uint64_t /*body*/, const WalkStart& /*from*/) {
  return board != nullptr && recorder_is_there() ? std::optional(Inheritance()) : std::nullopt;
}

void on_thread_start(Inheritance /*inheritance*/) { post_cpu_time(wire::TaskNotice::Started); }
void on_thread_end() {
  // The child of a vfork, or of a bare clone, is not the thread that it seems to be.
  if (system_call(SYS_getpid) == own_pid) post_cpu_time(wire::TaskNotice::Ending);
}

void on_tick(const unwind::Registers& at) {
  if (!LinkedThread::is_linked() && is_amid_robust_mutex()) return;
  LinkedThread* thread = recorder_is_there() ? LinkedThread::current() : nullptr;
  if (thread == nullptr) {
    if (recorder_is_there()) post_cpu_time(wire::TaskNotice::Refused);
    return stop_ticks();
  }
  // A long system call holds several ticks, and ends in one signal.
  const Ticks now = Ticks::now();
  const Ticks before = std::exchange(ticks_so_far, now);
  const Nanoseconds all = now.all - std::min(now.all, before.all);
  const Nanoseconds user = std::min(now.user - before.user, all);
  if (board->wants_only_kernel && all - user <= user) return;
  since_sample += all;
  if (since_sample < board->period) return;
  since_sample = board->period != 0 ? since_sample % board->period : 0;
  const uint64_t place = thread->send_stack(start_of(at), &at) | uint64_t{static_cast<uint32_t>(sched_getcpu())} << 32U;
  thread->writer().put(wire::EventKind::Sampled, read_clock(CLOCK_THREAD_CPUTIME_ID), place, user, all - user);
}

// Shells and forked children end this way, which skips the handlers of exit.
// NOLINTBEGIN(bugprone-reserved-identifier)
TARRY_DEFINE(void, _exit, int status) {
  TARRY_NEXT static NextFunction<void(int)> next("_exit");
  on_thread_end();
  next(status);
}
TARRY_DEFINE(void, _Exit, int status) { replacement_of__exit(status); }
// NOLINTEND(bugprone-reserved-identifier)

/// Serves the runtime alone. The program may have replaced the C library's with one that lies, or that takes a lock.
[[gnu::visibility("hidden")]] int kernels_clock(clockid_t clock, timespec* time) asm("clock_gettime");
int kernels_clock(clockid_t clock, timespec* time) {
  return static_cast<int>(
      system_call(SYS_clock_gettime, clock == CLOCK_MONOTONIC_COARSE ? CLOCK_MONOTONIC : clock, time));
}

}  // namespace tarry::runtime
