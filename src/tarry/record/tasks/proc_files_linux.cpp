#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/record/tasks/proc_files.h>

namespace tarry {
namespace {

using LineBuffer = PolledFile::Buffer;

/// The lowest free number is always the next one given. Those in the upper half are left for binaries and brief uses.
bool can_keep(const Descriptor& file) {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 && static_cast<rlim_t>(file.get()) < limit.rlim_cur / 2;
}

uint64_t number_in(std::string_view field) { return parse_unsigned(field).value_or(0); }

pid_t id_after(std::string_view text, std::string_view label) {
  text.remove_prefix(text.find(label) + label.size());
  return static_cast<pid_t>(number_in(trim(text.substr(0, text.find('\n')))));
}

}  // namespace

std::string_view PolledFile::read(Buffer& buffer) const {
  Descriptor opened(file_ ? -1 : open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = file_ || opened ? pread((file_ ? file_ : opened).get(), buffer.data(), buffer.size(), 0) : 0;
  if (opened && can_keep(opened)) file_ = std::move(opened);
  return trim({buffer.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))});
}

ThreadFiles::ThreadFiles(pid_t pid, pid_t tid)
    : folder_(fmt::format("/proc/{}/task/{}/", pid, tid)),
      state_(folder_ + "stat"),
      times_(folder_ + "schedstat"),
      call_(folder_ + "syscall") {}

std::optional<ThreadState> ThreadFiles::state() const {
  LineBuffer buffer;
  const std::string_view line = state_.read(buffer);
  const size_t name_start = line.find('(') + 1;
  const size_t name_end = line.rfind(')');
  if (name_end == std::string_view::npos) return std::nullopt;
  const std::vector<std::string_view> fields = split(line.substr(name_end + 2), ' ');
  // proc(5) numbers the fields, and the first one after the name is 3.
  const auto field = [&](size_t number) { return number_in(fields.at(number - 3)); };
  constexpr uint64_t kExitingFlag = 4;
  const uint64_t code_end = field(27);
  const uint64_t stack_start = field(28);
  return ThreadState{std::string(line.substr(name_start, name_end - name_start)), fields.front().front(),
                     static_cast<uint32_t>(field(39)), code_end == 0 ? 0 : code_end + stack_start,
                     (field(9) & kExitingFlag) != 0};
}

std::optional<ThreadTimes> ThreadFiles::times() const {
  LineBuffer buffer;
  const std::vector<std::string_view> fields = split(times_.read(buffer), ' ');
  if (fields.size() < 3) return std::nullopt;
  return ThreadTimes{number_in(fields[0]), number_in(fields[1]), number_in(fields[2])};
}

std::optional<BlockedCall> ThreadFiles::blocked_call() const {
  LineBuffer buffer;
  // "NUMBER ARGUMENTS... SP PC", "-1 SP PC" or "running".
  const std::string_view line = call_.read(buffer);
  if (line == "running") return std::nullopt;
  const std::vector<std::string_view> fields = split(line, ' ');
  if (fields.size() < 3) return BlockedCall();
  BlockedCall call{.stack_pointer = number_in(fields.end()[-2]), .pc = {number_in(fields.back())}};
  if (fields.size() < 3 + call.arguments.size()) return call;
  call.number = static_cast<long>(number_in(fields[0]));
  std::transform(&fields[1], &fields[1 + call.arguments.size()], call.arguments.begin(), number_in);
  return call;
}

bool ThreadFiles::is_guarded() const {
  LineBuffer buffer;
  return call_.read(buffer).empty() && (errno == EACCES || errno == EPERM);
}

std::string ThreadFiles::describe_descriptor(uint64_t number) const {
  std::error_code error;
  return std::filesystem::read_symlink(fmt::format("{}fd/{}", folder_, number), error);
}

pid_t NewestId::read() const {
  LineBuffer buffer;
  const std::string_view line = file_.read(buffer);
  return static_cast<pid_t>(number_in(line.substr(line.rfind(' ') + 1)));
}

std::optional<Lineage> lineage_of(pid_t tid) {
  const std::string status = read_file(fmt::format("/proc/{}/status", tid)).value_or("");
  if (!contains(status, "\nPPid:")) return std::nullopt;
  return Lineage{id_after(status, "\nTgid:"), id_after(status, "\nPPid:")};
}

std::vector<std::string> command_line_of(pid_t pid) {
  std::string text = read_file(fmt::format("/proc/{}/cmdline", pid)).value_or("");
  text.resize(text.find_last_not_of('\0') + 1);
  const std::vector<std::string_view> words = text.empty() ? std::vector<std::string_view>() : split(text, '\0');
  return {words.begin(), words.end()};
}

std::optional<Nanoseconds> cpu_time_of_process(pid_t pid) {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0) return std::nullopt;
  return used.tv_sec * kSecond + used.tv_nsec;
}

std::string obstacle_to_reading_proc() {
  const std::string status = read_file("/proc/self/status").value_or("");
  if (status.empty()) return "/proc is not mounted. Mount it with: mount -t proc proc /proc";
  // This line has an id for each namespace, from that of /proc down to the process's own.
  if (!contains(status, "\nNSpid:") || contains(status, fmt::format("\nNSpid:\t{}\n", getpid()))) return {};
  return "/proc belongs to another PID namespace than tarry's, so its ids mean other processes. Mount this namespace's "
         "own, as `unshare --mount-proc` does, or run tarry outside.";
}

std::string kernel_setting(const std::string& name) {
  return std::string(trim(read_file("/proc/sys/kernel/" + name).value_or("")));
}

std::vector<pid_t> ids_in(const std::string& folder) {
  std::vector<pid_t> ids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (const auto id = parse_unsigned(entry->path().filename().string())) ids.push_back(static_cast<pid_t>(*id));
  }
  std::ranges::sort(ids);
  return ids;
}

}  // namespace tarry
