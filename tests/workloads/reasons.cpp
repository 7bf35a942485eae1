// Usage: reasons
// The thread "waiter" spends 200 ms in each of these, one after the other: `take_mutex`, `await_condition`,
// `join_thread`, `await_semaphore`, `take_rwlock`, `read_pipe` and `nap`. It never runs for long.
// The thread "frames" sleeps 200 ms in each of `with_leftovers`, `with_alloca` and `with_large_frame`, all called by
// `climb`. Their stacks hold the return addresses of earlier calls from `decoy`.
#include <alloca.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "common.h"

static constexpr long kWaitMicroseconds = 200'000;
static std::mutex mutex;
static std::mutex other_mutex;
static std::shared_mutex rwlock;
static std::condition_variable condition;
static bool is_ready = false;
static sem_t semaphore;
static int ends[2];

KEEP void nap() {
  usleep(kWaitMicroseconds);
  NO_TAIL_CALL();
}
KEEP void take_mutex() { const std::lock_guard guard(mutex); }
KEEP void take_rwlock() { const std::shared_lock guard(rwlock); }
KEEP void await_condition() {
  std::unique_lock lock(other_mutex);
  condition.wait(lock, [] { return is_ready; });
}
KEEP void join_thread() {
  std::thread(nap).join();
  NO_TAIL_CALL();
}
KEEP void await_semaphore() {
  sem_wait(&semaphore);
  NO_TAIL_CALL();
}
KEEP void read_pipe() {
  if (char byte = 0; read(ends[0], &byte, 1) != 1) std::abort();
}

// No function beneath these saves the frame pointer, as in a C library that has frame pointers itself.
static INLINE void sleep_here() {
  static const timespec kLength{0, kWaitMicroseconds * 1000};
  syscall(SYS_nanosleep, &kLength, nullptr);
  NO_TAIL_CALL();
}

KEEP void decoy(int depth) {
  if (depth > 0) decoy(depth - 1);
  NO_TAIL_CALL();
}
KEEP void with_leftovers() {
  char untouched[400];
  asm volatile("" : : "r"(untouched) : "memory");
  sleep_here();
}
KEEP void with_alloca(size_t size) {
  asm volatile("" : : "r"(alloca(size)) : "memory");
  sleep_here();
}
KEEP void with_large_frame() {
  char untouched[10'000];
  asm volatile("" : : "r"(untouched) : "memory");
  sleep_here();
}
KEEP void climb() {
  decoy(2000);
  with_leftovers();
  decoy(2000);
  with_alloca(700);
  decoy(2000);
  with_large_frame();
  NO_TAIL_CALL();
}

int main() {
  sem_init(&semaphore, 0, 0);
  if (pipe(ends) != 0) return 1;
  mutex.lock();
  rwlock.lock();
  std::thread frames([] {
    pthread_setname_np(pthread_self(), "frames");
    climb();
  });
  std::thread waiter([] {
    pthread_setname_np(pthread_self(), "waiter");
    for (const auto wait : {take_mutex, await_condition, join_thread, await_semaphore, take_rwlock, read_pipe, nap})
      wait();
  });
  nap();
  mutex.unlock();
  nap();
  {
    const std::lock_guard guard(other_mutex);
    is_ready = true;
  }
  condition.notify_one();
  nap();
  nap();
  sem_post(&semaphore);
  nap();
  rwlock.unlock();
  nap();
  if (write(ends[1], "x", 1) != 1) return 1;
  waiter.join();
  frames.join();
}
