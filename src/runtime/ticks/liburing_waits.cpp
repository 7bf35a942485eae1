// liburing makes its system calls without the C library, so the functions that wait are replaced. See `SignalHeld`.

#include <runtime/link/watched_calls.h>

namespace tarry::runtime {

// Most programs lack the library, so these are not looked up at the start.
#define TARRY_WAITS_ON_RING(name)                                                       \
  TARRY_DEFINE(int, name, long a, long b, long c, long d, long e, long f) {             \
    constinit static NextFunction<int(long, long, long, long, long, long)> next(#name); \
    const SignalHeld held;                                                              \
    return next.call_for(__builtin_return_address(0), a, b, c, d, e, f);                \
  }

TARRY_WAITS_ON_RING(__io_uring_get_cqe)  // NOLINT(bugprone-reserved-identifier)
TARRY_WAITS_ON_RING(io_uring_enter)
TARRY_WAITS_ON_RING(io_uring_enter2)
TARRY_WAITS_ON_RING(io_uring_submit_and_wait)
TARRY_WAITS_ON_RING(io_uring_submit_and_wait_timeout)
TARRY_WAITS_ON_RING(io_uring_wait_cqe_timeout)
TARRY_WAITS_ON_RING(io_uring_wait_cqes)

}  // namespace tarry::runtime
