#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <map>

#include <fmt/core.h>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/record/process/program.h>
#include <tarry/record/process/signals.h>
#include <tarry/record/tasks/proc_files.h>

namespace tarry {
namespace {

[[noreturn]] void fail_to_start(const std::string& name, int reason) {
  if (reason != ENOENT) fail(fmt::format("cannot run {}: {}", name, errno_text(reason)), ErrorKind::ProgramNotRunnable);
  const bool is_path = contains(name, "/");
  std::string why = is_path ? "there is no such file" : "it is not on PATH";
  if (std::error_code error; std::filesystem::is_regular_file(name, error)) {
    why = is_path ? "the interpreter or loader that it names is missing" : why + ". Did you mean ./" + name + "?";
  }
  fail(fmt::format("cannot run {}: {}", name, why), ErrorKind::ProgramNotFound);
}

Nanoseconds to_nanoseconds(const timeval& time) { return time.tv_sec * kSecond + time.tv_usec * kMicrosecond; }

}  // namespace

Program::Program(const Launch& launch, bool follows_daemons)
    : command_(launch.command), follows_daemons_(follows_daemons) {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0)
    fail_with_errno("cannot run " + command_.front());
  gate_ = Descriptor(sockets[0]);
  const Descriptor childs_gate(sockets[1]);
  pid_ = fork();
  if (pid_ < 0) fail_with_errno("cannot run " + command_.front());
  if (pid_ == 0) {
    gate_.close();
    launch_when_told(childs_gate.get(), launch);
  }
}

void Program::start() {
  cpu_time_before_ = cpu_time_of_process(pid_).value_or(0);
  send(gate_.get(), "!", 1, MSG_NOSIGNAL);
  int reason = 0;
  if (read(gate_.get(), &reason, sizeof reason) != sizeof reason || reason == 0) return;
  waitpid(pid_, nullptr, 0);
  fail_to_start(command_.front(), reason);
}

std::optional<Nanoseconds> Program::take_finished_run() {
  Nanoseconds duration = 0;
  if (recv(gate_.get(), &duration, sizeof duration, MSG_DONTWAIT) != sizeof duration) return std::nullopt;
  return duration;
}

/// A run that cannot start ends the series with status 1.
void Program::start_again() {
  int reason = 0;
  if (send(gate_.get(), "!", 1, MSG_NOSIGNAL) == 1) recv(gate_.get(), &reason, sizeof reason, 0);
}

void Program::start_no_more() { shutdown(gate_.get(), SHUT_WR); }

bool Program::reap() {
  while (true) {
    siginfo_t next{};
    is_alone_ = waitid(P_ALL, 0, &next, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0;
    const pid_t ended = next.si_pid;
    if (is_alone_ || ended == 0) return !is_alone_;
    // A thread or a grandchild that is traced is told of here too.
    const Lineage lineage = lineage_of(ended).value_or(Lineage{ended, getpid()});
    int status = 0;
    rusage usage{};
    if (wait4(ended, &status, WNOHANG | __WALL, &usage) != ended || WIFSTOPPED(status)) continue;
    if (lineage.process != ended || lineage.parent != getpid()) continue;
    const Nanoseconds used = to_nanoseconds(usage.ru_utime) + to_nanoseconds(usage.ru_stime);
    if (ended == pid_) wait_status_ = status;
    reaped_.emplace_back(ended, used - std::min(used, ended == pid_ ? cpu_time_before_ : 0));
  }
}

int Program::exit_status() const {
  const int status = wait_status_.value_or(0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

std::string Program::ending() const {
  const int status = wait_status_.value_or(0);
  if (WIFSIGNALED(status)) return "killed by " + signal_name(WTERMSIG(status));
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

std::vector<pid_t> Program::living_processes() {
  if (siginfo_t info{}; waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) return {};
  std::multimap<pid_t, pid_t> children;
  for (const pid_t pid : ids_in("/proc")) {
    if (const std::optional<Lineage> lineage = lineage_of(pid)) children.emplace(lineage->parent, pid);
  }
  std::vector<pid_t> found{getpid()};
  for (size_t next = 0; next < found.size(); ++next) {
    while (const auto child = children.extract(found[next])) found.push_back(child.mapped());
  }
  found.erase(found.begin());
  return found;
}

size_t Program::signal_all(int number) {
  size_t reached = 0;
  for (const pid_t pid : living_processes()) {
    if (kill(pid, number) == 0) ++reached;
    kill(pid, SIGCONT);  // A stopped process would never act on it.
  }
  return reached;
}

}  // namespace tarry
