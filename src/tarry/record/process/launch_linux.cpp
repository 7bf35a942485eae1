#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include <tarry/base/time.h>
#include <tarry/record/process/launch.h>

namespace tarry {
namespace {

template <class Value>
void send_value(int socket, Value value) {
  send(socket, &value, sizeof value, MSG_NOSIGNAL);
}

void await_word(int gate) {
  if (char go = 0; read(gate, &go, 1) != 1) _exit(1);
}

[[noreturn]] void become_program(int answer, Launch& launch) {
  for (std::string& setting : launch.environment) putenv(setting.data());
  std::vector<char*> arguments;
  arguments.reserve(launch.command.size() + 1);
  for (std::string& word : launch.command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<char*> environment;
  for (char** setting = environ; setting != nullptr && *setting != nullptr; ++setting) environment.push_back(*setting);
  for (std::string& setting : launch.last_settings) environment.push_back(setting.data());
  environment.push_back(nullptr);
  sigprocmask(SIG_SETMASK, &launch.signal_mask, nullptr);
  execvpe(arguments[0], arguments.data(), environment.data());
  send_value(answer, errno);
  _exit(1);
}

/// Returns its wait status.
int run_once(int gate, Launch& launch) {
  std::array<int, 2> answer{};
  const pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, answer.data()) == 0 ? fork() : -1;
  if (child == 0) become_program(answer[1], launch);
  int reason = child < 0 ? errno : 0;
  close(answer[1]);
  if (child > 0 && read(answer[0], &reason, sizeof reason) < 0) reason = errno;
  close(answer[0]);
  send_value(gate, reason);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) _exit(1);
  return status;
}

[[noreturn]] void end_as(int status) {
  if (WIFSIGNALED(status)) {
    prctl(PR_SET_DUMPABLE, 0);  // The program's core is the one that is wanted.
    std::signal(WTERMSIG(status), SIG_DFL);
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, WTERMSIG(status));
    sigprocmask(SIG_SETMASK, &others, nullptr);
    raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

}  // namespace

void launch_when_told(int gate, Launch launch) {
  await_word(gate);
  if (launch.timed_runs == 0) become_program(gate, launch);
  for (uint32_t run = 1;; ++run) {
    const Nanoseconds started = monotonic_now();
    if (const int status = run_once(gate, launch); status != 0) end_as(status);
    send_value(gate, monotonic_now() - started);
    if (run == launch.timed_runs) _exit(0);
    await_word(gate);
  }
}

}  // namespace tarry
