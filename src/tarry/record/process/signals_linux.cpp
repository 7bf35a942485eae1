#include <sys/signalfd.h>
#include <unistd.h>

#include <cstring>

#include <tarry/base/error.h>
#include <tarry/record/process/signals.h>

namespace tarry {

CaughtSignals::CaughtSignals(const std::vector<int>& numbers) {
  sigset_t caught;
  sigemptyset(&caught);
  for (const int number : numbers) sigaddset(&caught, number);
  descriptor_ = Descriptor(signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!descriptor_) fail_with_errno("cannot watch for signals");
  pthread_sigmask(SIG_BLOCK, &caught, &previous_mask_);
}

CaughtSignals::~CaughtSignals() {
  while (next()) {
  }
  pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
}

std::optional<CaughtSignal> CaughtSignals::next() {
  signalfd_siginfo info{};
  if (read(descriptor_.get(), &info, sizeof info) != sizeof info) return std::nullopt;
  return CaughtSignal{static_cast<int>(info.ssi_signo), info.ssi_code == SI_KERNEL,
                      info.ssi_code == SI_USER ? static_cast<pid_t>(info.ssi_pid) : 0};
}

std::vector<int> signals_to_catch() {
  std::vector<int> numbers{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1};
  std::vector<int> others{SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGIO,  SIGPWR, SIGSTKFLT, SIGXCPU, SIGXFSZ,
                          SIGPIPE, SIGABRT, SIGSYS,    SIGTRAP, SIGBUS, SIGFPE, SIGILL,    SIGSEGV};
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) others.push_back(number);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  // A program that uses the library keeps the signals that it has a use for. A real fault ends the process regardless.
  for (const int number : others) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL && sigismember(&blocked, number) == 0)
      numbers.push_back(number);
  }
  return numbers;
}

std::optional<StopRequest> stop_request_for(const CaughtSignal& signal) {
  struct sigaction action{};
  sigaction(signal.number, nullptr, &action);
  // A hang-up goes to the session leader alone, so it has to be passed on.
  const bool is_key = signal.from_terminal && signal.number != SIGHUP;
  if (signal.number != SIGINT && signal.number != SIGHUP && signal.number != SIGQUIT) return StopRequest{SIGTERM};
  if (action.sa_handler != SIG_IGN) return StopRequest{signal.number, is_key};
  if (signal.from_terminal || signal.number == SIGHUP) return std::nullopt;
  // A script's background jobs ignore SIGINT. The sender means it, but the program would ignore it too.
  return StopRequest{SIGTERM};
}

std::string signal_name(int number) {
  const char* name = sigabbrev_np(number);
  return name != nullptr ? std::string("SIG") + name : "signal " + std::to_string(number);
}

}  // namespace tarry
