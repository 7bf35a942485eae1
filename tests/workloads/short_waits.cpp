// Usage: short_waits [milliseconds=2000]
// Each round has twenty short waits in `poll_briefly`, one long one in `sleep_long`, and some work.
// Prints the percentages of the wall time in those two, by the program's own clock.
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "common.h"

using Clock = std::chrono::steady_clock;

KEEP void poll_briefly() {
  const timespec length{0, 150'000};
  ppoll(nullptr, 0, &length, nullptr);
  NO_TAIL_CALL();
}

KEEP void sleep_long() {
  usleep(7000);
  NO_TAIL_CALL();
}

KEEP void work() {
  for (const auto end = Clock::now() + std::chrono::microseconds(200); Clock::now() < end;) continue;
}

static INLINE double seconds_in(void (*function)()) {
  const auto start = Clock::now();
  function();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

int main(int argc, char** argv) {
  prctl(PR_SET_TIMERSLACK, 1);
  double polling = 0;
  double sleeping = 0;
  double working = 0;
  while (1000 * (polling + sleeping + working) < static_cast<double>(arg(argc, argv, 1, 2000))) {
    for (int count = 0; count < 20; ++count) {
      polling += seconds_in(poll_briefly);
      working += seconds_in(work);
    }
    sleeping += seconds_in(sleep_long);
  }
  const double all = polling + sleeping + working;
  std::printf("%.1f %.1f\n", 100 * polling / all, 100 * sleeping / all);
}
