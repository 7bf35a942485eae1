// The thread "ui" works, but for one stall in `lookup`, while "flusher" sleeps for 300 ms with their lock. Both live
// until the main thread, which only waits, has slept for 800 ms.
// Prints when the stall began and ended, in milliseconds since `main` began.
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <thread>

#include "common.h"

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

static std::mutex cache;
static std::atomic<bool> is_over = false;

KEEP void lookup() { const std::lock_guard guard(cache); }

int main() {
  const auto start = Clock::now();
  const auto elapsed = [&] { return static_cast<long>((Clock::now() - start) / milliseconds(1)); };
  std::thread flusher([&] {
    pthread_setname_np(pthread_self(), "flusher");
    std::this_thread::sleep_for(milliseconds(200));
    {
      const std::lock_guard guard(cache);
      std::this_thread::sleep_for(milliseconds(300));
    }
    while (!is_over) std::this_thread::sleep_for(milliseconds(5));
  });
  std::thread ui([&] {
    pthread_setname_np(pthread_self(), "ui");
    while (!is_over) {
      burn(3);
      const long before = elapsed();
      lookup();
      if (elapsed() > before + 200) std::printf("%ld %ld\n", before, elapsed());
    }
  });
  std::this_thread::sleep_for(milliseconds(800));
  is_over = true;
  flusher.join();
  ui.join();
}
