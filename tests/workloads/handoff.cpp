// Two threads take strict turns, with equal work, through the primitive named by $VIA.
// Truth for every primitive: removing all of "ping" saves 50% (removing half saves 25%).
#include <coz.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <semaphore>
#include <string>
#include <thread>

#include "knobs.h"

const std::string kVia = getenv("VIA");

struct Event {
  std::mutex m;
  std::condition_variable cv;
  bool set = false;
  mtx_t c11_mutex;
  cnd_t c11_condition;
  sem_t sem;
  std::binary_semaphore std_sem{0};
  std::atomic<int> word{0};
  int fds[2], efd = eventfd(0, 0), ep = epoll_create1(0);
  Event() {
    mtx_init(&c11_mutex, mtx_plain);
    cnd_init(&c11_condition);
    sem_init(&sem, 0, 0);
    pipe(fds);
    epoll_event e{EPOLLIN, {}};
    epoll_ctl(ep, EPOLL_CTL_ADD, efd, &e);
  }
  void post() {
    if (kVia == "condvar" || kVia == "wait_for") {
      {
        std::lock_guard l(m);
        set = true;
      }
      cv.notify_one();
    }
    if (kVia == "c11") {
      mtx_lock(&c11_mutex);
      set = true;
      mtx_unlock(&c11_mutex);
      cnd_signal(&c11_condition);
    }
    if (kVia == "sem_t") sem_post(&sem);
    if (kVia == "std_sem") std_sem.release();
    if (kVia == "futex") {
      word = 1;
      syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
    }
    if (kVia == "pipe") write(fds[1], "x", 1);
    if (kVia == "epoll") eventfd_write(efd, 1);
  }
  void wait() {
    char c;
    eventfd_t v;
    epoll_event e;
    if (kVia == "condvar") {
      std::unique_lock l(m);
      cv.wait(l, [&] { return set; });
      set = false;
    }
    if (kVia == "wait_for") {
      std::unique_lock l(m);
      cv.wait_for(l, std::chrono::seconds(5), [&] { return set; });
      set = false;
    }
    if (kVia == "c11") {
      const timespec deadline{time(nullptr) + 5, 0};
      mtx_lock(&c11_mutex);
      while (!set) cnd_timedwait(&c11_condition, &c11_mutex, &deadline);
      set = false;
      mtx_unlock(&c11_mutex);
    }
    if (kVia == "sem_t")
      while (sem_wait(&sem)) {
      }
    if (kVia == "std_sem") std_sem.acquire();
    if (kVia == "futex")
      while (!word.exchange(0)) syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, nullptr);
    if (kVia == "pipe")
      while (read(fds[0], &c, 1) != 1) {  // NOLINT(clang-analyzer-unix.BlockInCriticalSection): no lock is held.
      }
    if (kVia == "epoll") {
      while (epoll_wait(ep, &e, 1, -1) != 1) {
      }
      eventfd_read(efd, &v);
    }
  }
};

int main(int argc, char** argv) {
  Run run(argc, argv);
  const uint64_t ping_n = run.amount("ping", 1'500'000);
  Event go, done;
  std::atomic<bool> stop{false};
  std::thread other([&] {
    for (go.wait(); !stop; go.wait()) {
      BURN(1'500'000);  // pong
      done.post();
    }
  });
  uint64_t turns = 0;
  for (; run.going(); ++turns) {
    BURN(ping_n);  // knob: ping
    go.post();
    done.wait();
    COZ_PROGRESS;
  }
  stop = true;
  go.post();
  other.join();
  Run::report(run.elapsed_ns(), turns);
}
