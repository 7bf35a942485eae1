// Usage: between_ticks [ticks=500]
// For a while, `hidden` works for a third of a tick right after each of the kernel's ticks, and the thread then sleeps
// past the next. After that `visible` works without a break.
// Prints the percentage of the CPU time that the first part took.
#include <time.h>

#include <cstdio>

#include "common.h"

static long now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

static INLINE void work_until(long end) {
  while (now(CLOCK_MONOTONIC) < end) continue;
}

KEEP void hidden(long end) {
  work_until(end);
  NO_TAIL_CALL();
}

KEEP void visible(long end) {
  work_until(end);
  asm volatile("nop");
}

int main(int argc, char** argv) {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  const long tick = resolution.tv_nsec;
  const long ticks = arg(argc, argv, 1, 500);
  for (const long before = now(CLOCK_MONOTONIC_COARSE); now(CLOCK_MONOTONIC_COARSE) == before;) continue;
  long next = now(CLOCK_MONOTONIC);
  for (long count = 0; count < ticks; ++count) {
    next += tick;
    const long wake = next + tick / 8;
    const timespec until{wake / 1'000'000'000, wake % 1'000'000'000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr);
    hidden(wake + tick / 3);
  }
  const long first_part = now(CLOCK_THREAD_CPUTIME_ID);
  visible(now(CLOCK_MONOTONIC) + ticks * tick / 3);
  std::printf("%.1f\n", 100 * static_cast<double>(first_part) / static_cast<double>(now(CLOCK_THREAD_CPUTIME_ID)));
}
