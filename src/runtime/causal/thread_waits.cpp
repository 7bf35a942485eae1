// Locks, condition variables, semaphores, futexes, joins and sleeps.

#include <runtime/causal/forwarding.h>
#include <runtime/link/new_programs.h>
#include <runtime/link/watched_calls.h>

#include <cerrno>

namespace tarry::runtime {
namespace {

constexpr auto kAlways = [](long /*result*/, Nanoseconds /*started*/, Nanoseconds /*now*/) { return true; };
constexpr auto kNever = [](long /*result*/, Nanoseconds /*started*/, Nanoseconds /*now*/) { return false; };
/// For functions that return an error number.
constexpr auto kUnlessTimedOut = [](long result, Nanoseconds /*started*/, Nanoseconds /*now*/) {
  return static_cast<int>(result) != ETIMEDOUT;
};
/// <threads.h> would declare the replaced functions with their real types.
constexpr int kC11Busy = 1;
constexpr int kC11TimedOut = 4;
constexpr auto kUnlessC11TimedOut = [](long result, Nanoseconds /*started*/, Nanoseconds /*now*/) {
  return static_cast<int>(result) != kC11TimedOut;
};
/// For those that set errno.
constexpr auto kUnlessFailed = [](long result, Nanoseconds /*started*/, Nanoseconds /*now*/) {
  return static_cast<int>(result) >= 0;
};

/// A free lock is taken without a look at the clock.
template <class Call>
[[gnu::always_inline]] inline long take_lock(NextFunction<int(long)>& try_lock, int busy, long lock, const Call& call) {
  if (!causal_thread.is_on()) return call();
  causal_thread.meet_others(caller());
  const int error = try_lock(lock);
  return error != busy ? error : around_wait(false, call, kAlways);
}

bool is_futex_wait(long operation) {
  const long command = operation & FUTEX_CMD_MASK;
  return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI ||
         command == FUTEX_WAIT_REQUEUE_PI;
}

}  // namespace

#define TARRY_WAKES(name) TARRY_REPLACE(name, meet_others(); return call())
#define TARRY_LOCKS(name, try_name, busy)                                            \
  TARRY_REPLACE(name, TARRY_NEXT static NextFunction<int(long)> try_lock(#try_name); \
                return take_lock(try_lock, busy, a, call))
#define TARRY_AWAITS(name) TARRY_REPLACE(name, return around_wait(false, call, kAlways))
#define TARRY_WAITS(name, was_woken) TARRY_REPLACE(name, return around_wait(true, call, was_woken))

TARRY_WAKES(pthread_mutex_unlock)
TARRY_WAKES(pthread_rwlock_unlock)
TARRY_WAKES(pthread_cond_signal)
TARRY_WAKES(pthread_cond_broadcast)
TARRY_WAKES(pthread_kill)
TARRY_WAKES(sem_post)
TARRY_WAKES(mtx_unlock)
TARRY_WAKES(cnd_signal)
TARRY_WAKES(cnd_broadcast)
TARRY_WAKES(kill)

TARRY_LOCKS(pthread_mutex_lock, pthread_mutex_trylock, EBUSY)
TARRY_LOCKS(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, EBUSY)
TARRY_LOCKS(pthread_rwlock_wrlock, pthread_rwlock_trywrlock, EBUSY)
TARRY_LOCKS(mtx_lock, mtx_trylock, kC11Busy)

TARRY_AWAITS(pthread_cond_wait)
TARRY_AWAITS(pthread_barrier_wait)
TARRY_AWAITS(pthread_join)
TARRY_AWAITS(sem_wait)
TARRY_AWAITS(cnd_wait)
TARRY_AWAITS(thrd_join)
TARRY_AWAITS(sigwait)
TARRY_AWAITS(sigwaitinfo)
TARRY_AWAITS(sigsuspend)
TARRY_AWAITS(wait)
TARRY_AWAITS(waitpid)
TARRY_AWAITS(waitid)
TARRY_AWAITS(wait4)
TARRY_DEFINE(int, system, const char* command) {
  return static_cast<int>(around_wait(false, [&] { return run_system(command); }, kAlways));
}

TARRY_WAITS(pthread_cond_timedwait, kUnlessTimedOut)
TARRY_WAITS(pthread_cond_clockwait, kUnlessTimedOut)
TARRY_WAITS(pthread_mutex_timedlock, kUnlessTimedOut)
TARRY_WAITS(pthread_mutex_clocklock, kUnlessTimedOut)
TARRY_WAITS(pthread_rwlock_timedrdlock, kUnlessTimedOut)
TARRY_WAITS(pthread_rwlock_timedwrlock, kUnlessTimedOut)
TARRY_WAITS(pthread_rwlock_clockrdlock, kUnlessTimedOut)
TARRY_WAITS(pthread_rwlock_clockwrlock, kUnlessTimedOut)
TARRY_WAITS(pthread_timedjoin_np, kUnlessTimedOut)
TARRY_WAITS(mtx_timedlock, kUnlessC11TimedOut)
TARRY_WAITS(cnd_timedwait, kUnlessC11TimedOut)
TARRY_WAITS(sem_timedwait, kUnlessFailed)
TARRY_WAITS(sem_clockwait, kUnlessFailed)
TARRY_WAITS(sigtimedwait, kUnlessFailed)

TARRY_WAITS(nanosleep, kNever)
TARRY_WAITS(clock_nanosleep, kNever)
TARRY_WAITS(usleep, kNever)
TARRY_WAITS(sleep, kNever)
TARRY_WAITS(thrd_sleep, kNever)

// Rust's and C++20's locks come this way.
TARRY_EXPORT long replacement_of_syscall(long, long, long, long, long, long, long) asm("syscall");
long replacement_of_syscall(long number, long a, long b, long c, long d, long e, long f) {
  const auto call = [&] { return pass_system_call(number, a, b, c, d, e, f); };
  if (number != SYS_futex) return call();
  if (!is_futex_wait(b)) return meet_others(), call();
  return around_wait(d != 0, call, [](long result, Nanoseconds /*started*/, Nanoseconds /*now*/) {
    return result >= 0 || errno != ETIMEDOUT;
  });
}

}  // namespace tarry::runtime
