// Usage: signal_habits CASE
// Does something to its signals, spends all its time in `work`, and prints "fine" if all is as it left it.
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <thread>

#include "common.h"

KEEP void work() { burn(1000); }

static sigset_t all_signals() {
  sigset_t all;
  std::memset(&all, 0xFF, sizeof all);
  return all;
}

static bool blocks_all() {
  const sigset_t all = all_signals();
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  std::thread(work).join();
  work();
  sigset_t now;
  pthread_sigmask(SIG_SETMASK, nullptr, &now);
  const timespec no_time{};
  return sigismember(&now, SIGURG) == 1 && sigismember(&now, SIGRTMAX - 9) == 1 &&
         sigtimedwait(&all, nullptr, &no_time) < 0;
}

static bool resets_all() {
  const std::array<uint64_t, 4> usual{};
  for (int number = 1; number < NSIG; ++number) {
    std::signal(number, SIG_DFL);
    syscall(SYS_rt_sigaction, number, usual.data(), nullptr, 8);
  }
  work();
  return true;
}

static std::array<volatile int, NSIG> received;

static bool handles_all() {
  std::array<bool, NSIG> is_handled{};
  for (int number = 1; number < NSIG; ++number)
    is_handled[number] = std::signal(number, [](int which) { received[which] = received[which] + 1; }) != SIG_ERR;
  work();
  for (int number = 1; number < NSIG; ++number) {
    // Ctrl-Z's signals would clear a waiting SIGCONT, so each is sent by itself.
    if (is_handled[number]) raise(number);
    if (received[number] != (is_handled[number] ? 1 : 0)) return false;
  }
  return true;
}

/// The C library sets up signals of its own for these.
static bool cancels_and_changes_user() {
  pthread_t idler{};
  pthread_create(
      &idler, nullptr,
      [](void* /*unused*/) -> void* {
        while (true) pause();
      },
      nullptr);
  const bool has_changed = setuid(getuid()) == 0;
  void* result = nullptr;
  pthread_cancel(idler);
  pthread_join(idler, &result);
  work();
  return has_changed && result == PTHREAD_CANCELED;
}

static bool has_alternate_stack() {
  static std::array<char, 1U << 17U> memory;
  stack_t before{};
  const stack_t own{memory.data(), 0, memory.size()};
  sigaltstack(&own, &before);
  struct sigaction action{};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int /*number*/) {
    work();
    NO_TAIL_CALL();
  };
  sigaction(SIGUSR1, &action, nullptr);
  raise(SIGUSR1);
  const stack_t none{nullptr, SS_DISABLE, 0};
  stack_t last{};
  stack_t after{};
  sigaltstack(&none, &last);
  sigaltstack(nullptr, &after);
  work();
  return before.ss_flags == SS_DISABLE && last.ss_sp == memory.data() && after.ss_flags == SS_DISABLE;
}

/// Nothing may be written below a stack that is too small for any signal.
static bool has_tiny_alternate_stack() {
  static std::array<char, 16384> memory;
  const stack_t tiny{&memory[14336], 0, 2048};
  const bool is_accepted = sigaltstack(&tiny, nullptr) == 0;
  work();
  stack_t now{};
  sigaltstack(nullptr, &now);
  return (!is_accepted || now.ss_sp == tiny.ss_sp) && memory == decltype(memory){};
}

int main(int /*argc*/, char** argv) {
  const std::map<std::string, bool (*)()> cases{{"blocks", blocks_all},
                                                {"resets", resets_all},
                                                {"handles", handles_all},
                                                {"cancels", cancels_and_changes_user},
                                                {"alternate-stack", has_alternate_stack},
                                                {"tiny-stack", has_tiny_alternate_stack}};
  std::puts(cases.at(argv[1])() ? "fine" : "disturbed");
}
