#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include <tarry/base/error.h>
#include <tarry/base/file.h>
#include <tarry/record/process/tool.h>

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS has it in no header.

namespace tarry {
namespace {

constexpr std::array kEndingSignals{SIGINT, SIGTERM, SIGHUP};
std::atomic<pid_t> running_tool;

void interrupt_tool(int number, siginfo_t* cause, void* /*context*/) {
  const bool is_from_terminal = number == SIGINT && cause->si_pid == 0;
  if (const pid_t tool = running_tool; tool > 0 && !is_from_terminal) kill(tool, SIGINT);
}

class SignalsLeftToTool {
 public:
  SignalsLeftToTool() {
    struct sigaction forward{};
    forward.sa_sigaction = interrupt_tool;
    forward.sa_flags = SA_SIGINFO | SA_RESTART;
    for (size_t index = 0; index < previous_.size(); ++index)
      sigaction(kEndingSignals[index], &forward, &previous_[index]);
  }
  SignalsLeftToTool(const SignalsLeftToTool&) = delete;
  SignalsLeftToTool& operator=(const SignalsLeftToTool&) = delete;
  ~SignalsLeftToTool() {
    running_tool = 0;
    for (size_t index = 0; index < previous_.size(); ++index)
      sigaction(kEndingSignals[index], &previous_[index], nullptr);
  }

 private:
  std::array<struct sigaction, kEndingSignals.size()> previous_{};
};

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) pointers[index] = words[index].data();
  return pointers;
}

pid_t spawn(ToolCall& call, int output) {
  const size_t own = call.environment.size();
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view setting = *each;
    const auto sets_same = [&](const std::string& other) {
      return other.starts_with(setting.substr(0, setting.find('=') + 1));
    };
    if (std::ranges::none_of(std::span(call.environment).first(own), sets_same)) call.environment.emplace_back(setting);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (call.captures_output) posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (call.captures_errors) posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  pid_t pid = 0;
  const int reason = posix_spawnp(&pid, call.command.front().c_str(), &actions, nullptr,
                                  pointers_to(call.command).data(), pointers_to(call.environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (reason != 0) {
    fail("cannot run " + call.command.front() + ": " + errno_text(reason),
         reason == ENOENT ? ErrorKind::ProgramNotFound : ErrorKind::ProgramNotRunnable);
  }
  return pid;
}

}  // namespace

ToolResult run_tool(ToolCall call) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) fail_with_errno("cannot run " + call.command.front());
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  const SignalsLeftToTool signals;
  running_tool = spawn(call, writing.get());
  writing.close();

  ToolResult result;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(reading.get(), buffer.data(), buffer.size())) > 0;) {
    result.output.append(buffer.data(), size);
    if (call.captures_errors) std::fwrite(buffer.data(), 1, size, stderr);
  }
  int status = 0;
  waitpid(running_tool, &status, 0);
  result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

}  // namespace tarry
