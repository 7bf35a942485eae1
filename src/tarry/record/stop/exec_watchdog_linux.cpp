#include <sys/wait.h>

#include <condition_variable>

#include <fmt/core.h>

#include <tarry/record/stop/exec_watchdog.h>
#include <tarry/record/tasks/proc_files.h>

namespace tarry {

void ExecWatchdog::watch(const std::stop_token& stop) const {
  constexpr std::chrono::milliseconds kInterval(25);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  uint64_t seen = 0;
  while (!sleeper.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) {
    const pid_t pid = process_;
    const uint64_t turn = turns_;
    if (std::exchange(seen, turn) != turn || pid == 0) continue;
    for (const pid_t tid : ids_in(fmt::format("/proc/{}/task", pid))) {
      // The first thread holds the exit status, and an exec does not wait for it.
      if (tid != pid) waitpid(tid, nullptr, WNOHANG | __WALL);
    }
  }
}

}  // namespace tarry
