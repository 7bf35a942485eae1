#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fmt/core.h>

#include <tarry/base/error.h>
#include <tarry/record/process/running_process.h>
#include <tarry/record/process_list.h>
#include <tarry/record/tasks/proc_files.h>

namespace tarry {

RunningProcess::RunningProcess(pid_t pid, bool keeps_arguments) : pid_(pid), command_{program_name_of(pid)} {
  const std::optional<Lineage> lineage = lineage_of(pid);
  if (!lineage) fail(fmt::format("there is no process {}", pid));
  if (lineage->process != pid) {
    fail(fmt::format("{0} is a thread. Record it with: --pid {1} --thread {0}", pid, lineage->process),
         ErrorKind::Usage);
  }
  handle_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (!handle_) fail_with_errno(fmt::format("cannot watch process {}", pid));
  if (std::vector<std::string> words = command_line_of(pid); keeps_arguments && !words.empty())
    command_ = std::move(words);
}

bool RunningProcess::reap() {
  // A thread that ends while it is traced stays a zombie until its tracer has seen it.
  while (waitpid(-1, nullptr, WNOHANG | __WALL) > 0) continue;
  return false;
}

bool RunningProcess::has_ended() const {
  pollfd watched{handle_.get(), POLLIN};
  return poll(&watched, 1, 0) > 0;
}

}  // namespace tarry
