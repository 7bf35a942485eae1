#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include <fmt/format.h>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/record/process_list.h>
#include <tarry/record/tasks/proc_files.h>

namespace tarry {
namespace {

std::string kernel_name_of(int pid) {
  return std::string(trim(read_file(fmt::format("/proc/{}/comm", pid)).value_or("")));
}

std::vector<pid_t> own_processes() {
  std::vector<pid_t> pids = ids_in("/proc");
  std::erase_if(pids, [](pid_t pid) {
    // Kernel threads and zombies have no command line.
    const std::string path = fmt::format("/proc/{}/cmdline", pid);
    struct stat status{};
    return pid == getpid() || stat(path.c_str(), &status) != 0 || (geteuid() != 0 && status.st_uid != geteuid()) ||
           read_file(path).value_or("").empty();
  });
  return pids;
}

double cpu_seconds_of(pid_t pid) { return share(cpu_time_of_process(pid).value_or(0), kSecond); }

}  // namespace

std::string program_name_of(int pid) {
  std::error_code error;
  const std::string name = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", pid), error).filename();
  return error ? kernel_name_of(pid) : name.substr(0, name.rfind(" (deleted)"));
}

std::vector<ListedProcess> busiest_processes() {
  constexpr std::chrono::duration<double> kWatchTime(0.2);
  std::vector<ListedProcess> processes;
  for (const pid_t pid : own_processes()) processes.push_back({pid, program_name_of(pid), cpu_seconds_of(pid)});
  std::this_thread::sleep_for(kWatchTime);
  for (ListedProcess& each : processes) {
    each.load = std::max(cpu_seconds_of(each.pid) - each.load, 0.0) / kWatchTime.count();
  }
  std::ranges::stable_sort(processes, std::greater{}, &ListedProcess::load);
  return processes;
}

int process_named(const std::string& name) {
  std::vector<pid_t> pids = own_processes();
  std::erase_if(pids, [&](pid_t pid) { return program_name_of(pid) != name && kernel_name_of(pid) != name; });
  return only_process_among(pids, name);
}

}  // namespace tarry
