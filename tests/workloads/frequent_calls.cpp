// Usage: frequent_calls MICROSECONDS [milliseconds=2000]
// Makes one system call in each period, and computes for the rest of it. The longer the period, the more of
// /dev/zero the call reads.
// Prints the percentage of those two functions' time that `call_kernel` took, by the program's own clock.
#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "common.h"

static char buffer[1 << 24];

static INLINE uint64_t cycles() {
  __builtin_ia32_lfence();
  return __builtin_ia32_rdtsc();
}

// Each ends with the reading of the clock, so that the two cover the whole loop.
KEEP uint64_t compute(long steps) {
  uint64_t x = 1;
  for (long i = 0; i < steps; ++i) {
    x = x * 6364136223846793005ULL + 1;
    asm volatile("" : "+r"(x));
  }
  return cycles();
}

KEEP uint64_t call_kernel(int file, long size) {
  if (read(file, buffer, size) < 0) std::abort();
  return cycles();
}

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  const long period = arg(argc, argv, 1, 10);
  const int file = open("/dev/zero", O_RDONLY);
  const long steps = period * 600;
  const long size = period < 5 ? 1 : period * 8000;
  uint64_t computing = 0;
  uint64_t calling = 0;
  for (const auto end = Clock::now() + std::chrono::milliseconds(arg(argc, argv, 2, 2000)); Clock::now() < end;) {
    for (uint64_t round = 0, start = cycles(); round < 1000; ++round) {
      const uint64_t middle = compute(steps);
      const uint64_t finish = call_kernel(file, size);
      // A round in which the thread lost its CPU does not count.
      if (finish - start < 20'000 * static_cast<uint64_t>(period + 2)) {
        computing += middle - start;
        calling += finish - middle;
      }
      start = finish;
    }
  }
  std::printf("%.1f\n", 100 * static_cast<double>(calling) / static_cast<double>(computing + calling));
}
