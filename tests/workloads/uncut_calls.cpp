// Usage: uncut_calls CASE
// Makes system calls that a stop or a stray signal would cut, restart or fail. Prints how many went wrong.
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "common.h"

using Clock = std::chrono::steady_clock;
using Ends = std::array<int, 2>;

static std::array<char, 1U << 24U> outgoing;
static std::array<char, 1U << 20U> incoming;

/// Sums what `attempt` returns for half a second.
template <class Attempt>
static int repeat(const Attempt& attempt) {
  int wrong = 0;
  for (const auto end = Clock::now() + std::chrono::milliseconds(500); Clock::now() < end;) wrong += attempt();
  return wrong;
}

static int make_socket(int family) {
  const int made = socket(family, SOCK_STREAM, 0);
  if (made < 0) std::abort();
  return made;
}

static Ends make_pipe() {
  Ends ends{};
  if (pipe(ends.data()) != 0) std::abort();
  return ends;
}

static Ends make_sockets(int type) {
  Ends ends{};
  if (socketpair(AF_UNIX, type, 0, ends.data()) != 0) std::abort();
  return ends;
}

static void drain(int file) {
  std::thread([file] {
    for (std::vector<char> buffer(65536); read(file, buffer.data(), buffer.size()) >= 0;) continue;
  }).detach();
}

/// A connection that is reset must never look as if it had ended cleanly.
static int resets() {
  const int listener = make_socket(AF_INET);
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  auto* any = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener, any, size) != 0 || listen(listener, 1) != 0 || getsockname(listener, any, &size) != 0) return 1;
  std::thread([listener] {
    for (const linger abortive{1, 0}; true;) {
      const int peer = accept(listener, nullptr, nullptr);
      if (peer < 0) std::abort();
      send(peer, outgoing.data(), 200'000, MSG_NOSIGNAL);
      usleep(300);
      setsockopt(peer, SOL_SOCKET, SO_LINGER, &abortive, sizeof abortive);
      close(peer);
    }
  }).detach();
  return repeat([&] {
    const int client = make_socket(AF_INET);
    long count = connect(client, any, size) == 0 ? 1 : -1;
    while (count > 0) count = recv(client, incoming.data(), incoming.size(), MSG_WAITALL);
    close(client);
    return count == 0;
  });
}

/// A thread that is cancelled amid a write runs its destructors.
static int cancellations() {
  static std::mutex mutex;
  return repeat([] {
    Ends ends = make_pipe();
    const auto body = [](void* file) -> void* {
      const std::lock_guard guard(mutex);
      return write(*static_cast<int*>(file), outgoing.data(), outgoing.size()) < 0 ? nullptr : file;
    };
    pthread_t writer{};
    pthread_create(&writer, nullptr, body, &ends[1]);
    for (int count = 0; count < 100; ++count) {
      if (read(ends[0], incoming.data(), 65536) < 0) std::abort();
    }
    pthread_cancel(writer);
    pthread_join(writer, nullptr);
    for (const int end : ends) close(end);
    const bool is_free = mutex.try_lock();
    mutex.unlock();
    return !is_free;
  });
}

static int transfers() {
  const Ends datagrams = make_sockets(SOCK_DGRAM);
  const Ends stream = make_sockets(SOCK_STREAM);
  const Ends drained = make_pipe();
  const Ends source = make_pipe();
  drain(stream[1]);
  drain(drained[0]);
  std::thread([=] {
    while (write(datagrams[1], "x", 1) == 1) usleep(20);
  }).detach();
  constexpr long kSize = 1U << 20U;
  fcntl(source[1], F_SETPIPE_SZ, kSize);
  iovec small{incoming.data(), 8};
  const iovec large{outgoing.data(), kSize};
  std::array<mmsghdr, 16> messages{};
  for (mmsghdr& message : messages) message.msg_hdr = {nullptr, 0, &small, 1, nullptr, 0, 0};
  const int noise = open("/dev/urandom", O_RDONLY);
  return repeat([&] {
    return recvmmsg(datagrams[0], messages.data(), messages.size(), 0, nullptr) != messages.size() ||
           pwritev2(drained[1], &large, 1, -1, 0) != kSize || read(noise, incoming.data(), kSize) != kSize ||
           write(source[1], outgoing.data(), kSize) != kSize ||
           splice(source[0], nullptr, stream[0], nullptr, kSize, 0) != kSize;
  });
}

/// Each timeout ends its call, also while a peer keeps waking the thread inside it. Otherwise this never returns.
static int timeouts() {
  const timeval limit{0, 100'000};
  const Ends trickled = make_sockets(SOCK_STREAM);
  const Ends silent = make_sockets(SOCK_STREAM);
  for (const int end : {trickled[0], silent[0]}) setsockopt(end, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  std::thread([=] {
    while (write(trickled[1], "x", 1) == 1 && write(silent[0], "x", 1) == 1 && read(silent[1], outgoing.data(), 1) == 1)
      usleep(2000);
  }).detach();
  const sockaddr_un address{AF_UNIX, "listener"};
  const auto* any = reinterpret_cast<const sockaddr*>(&address);
  unlink(address.sun_path);
  const int listener = make_socket(AF_UNIX);
  const int second = make_socket(AF_UNIX);
  setsockopt(second, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  if (bind(listener, any, sizeof address) != 0 || listen(listener, 0) != 0 ||
      connect(make_socket(AF_UNIX), any, sizeof address) != 0)
    return 1;
  epoll_event event{};
  return (recv(trickled[0], incoming.data(), incoming.size(), MSG_WAITALL) <= 0) +
         (read(silent[0], incoming.data(), 1) != -1 || errno != EAGAIN) +
         (connect(second, any, sizeof address) != -1 || errno != EAGAIN) +
         (epoll_wait(epoll_create1(0), &event, 1, 100) != 0);
}

static std::atomic<int> alarms = 0;
static std::atomic<int> restarts = 0;

/// An alarm ends a blocked call for good: with a short count for a write, and with EINTR for a read. Its handler looks
/// whether the thread has been set back to make the call again.
static int alarms_end_calls() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int /*number*/, siginfo_t* /*cause*/, void* context) {
    const greg_t* state = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    restarts += state[REG_RCX] == state[REG_RIP] + 2 && state[REG_R11] == state[REG_EFL];
    ++alarms;
  };
  sigaction(SIGALRM, &action, nullptr);
  const Ends empty = make_pipe();
  const itimerval often{{0, 50}, {0, 50}};
  setitimer(ITIMER_REAL, &often, nullptr);
  return repeat([&] {
           const Ends ends = make_pipe();
           const bool is_wrong = write(ends[1], outgoing.data(), 70'000) == 70'000;
           for (const int end : ends) close(end);
           int failed = 0;
           for (int count = 0; count < 20; ++count)
             failed += read(empty[0], incoming.data(), 1) != -1 || errno != EINTR;
           return failed + is_wrong;
         }) +
         restarts;
}

/// A child that asks to be traced can be, and its parent hears of no signal.
static int tracing() {
  return repeat([] {
    if (fork() == 0) {
      burn(3);
      const long result = ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
      burn(10);
      _exit(result != 0);
    }
    int status = 0;
    wait(&status);
    return status != 0;
  });
}

/// A wait for a completion returns with one.
static int ring_waits() {
  io_uring_params layout{};
  const auto ring = static_cast<int>(syscall(SYS_io_uring_setup, 8, &layout));
  if (ring < 0) return 0;  // The kernel or the container has none.
  auto* queues = static_cast<char*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, 0));
  auto* request =
      static_cast<io_uring_sqe*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES));
  const auto counter = [&](unsigned offset) -> auto& {
    return *reinterpret_cast<std::atomic<unsigned>*>(queues + offset);
  };
  const timespec length{0, 20'000};
  return repeat([&] {
    *request = {};
    request->opcode = IORING_OP_TIMEOUT;
    request->addr = reinterpret_cast<uint64_t>(&length);
    request->len = 1;
    ++counter(layout.sq_off.tail);
    syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, 0, 0);
    const bool is_early = counter(layout.cq_off.head) == counter(layout.cq_off.tail);
    while (counter(layout.cq_off.head) == counter(layout.cq_off.tail)) continue;
    ++counter(layout.cq_off.head);
    return is_early;
  });
}

int main(int /*argc*/, char** argv) {
  const std::map<std::string, int (*)()> cases{{"resets", resets},           {"cancellations", cancellations},
                                               {"transfers", transfers},     {"timeouts", timeouts},
                                               {"alarms", alarms_end_calls}, {"tracing", tracing},
                                               {"ring", ring_waits}};
  std::printf("%d wrong\n", cases.at(argv[1])());
  std::fflush(stdout);
  _exit(0);
}
