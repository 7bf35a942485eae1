#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include <tarry/record/tasks/proc_files.h>
#include <tarry/record/tasks/process_rows.h>

namespace tarry {
namespace {

/// After this, news of a pid is about a new process.
constexpr Nanoseconds kLatestNews = 500 * kMillisecond;
constexpr size_t kMostExaminedArguments = 512;
constexpr size_t kMostFileNames = 12;

/// Arguments carry passwords, so only the last parts of those that name files are kept.
std::vector<std::string_view> harmless_words(std::string_view name, std::span<const std::string_view> words,
                                             const std::filesystem::path& folder) {
  // A program can write a title, with anything in it, over its first word.
  const bool is_title = words.front().empty() || words.front().find_first_of(" \t") != std::string_view::npos;
  std::vector<std::string_view> kept{is_title ? name : base_name(words.front())};
  for (const std::string_view word : words | std::views::drop(1) | std::views::take(kMostExaminedArguments)) {
    if (word.starts_with('-') || std::ranges::count(kept, base_name(word)) > 0) continue;
    if (std::error_code error; std::filesystem::is_regular_file(folder / word, error)) kept.push_back(base_name(word));
    if (kept.size() > kMostFileNames) break;
  }
  return kept;
}

}  // namespace

ProcessId ProcessRows::row_for(pid_t pid, pid_t parent) {
  Entry& entry = entries_[pid];
  if (!entry.row || (entry.ended_at != 0 && monotonic_now() > entry.ended_at + kLatestNews))
    entry = {profile_.processes.add({static_cast<uint64_t>(pid)})};
  Process& process = profile_.processes[entry.row];
  if (process.parent != 0 || parent <= 0) return entry.row;
  process.parent = parent;
  if (const auto found = entries_.find(parent); found != entries_.end() && !process.name) {
    process.name = profile_.processes[found->second.row].name;
    process.command = profile_.processes[found->second.row].command;
  }
  return entry.row;
}

ProcessId ProcessRows::row_for_living(pid_t pid, pid_t parent) {
  if (const auto found = entries_.find(pid); found != entries_.end() && found->second.ended_at != 0)
    entries_.erase(found);
  return row_for(pid, parent);
}

void ProcessRows::ended(pid_t pid) {
  if (const auto found = entries_.find(pid); found != entries_.end()) found->second.ended_at = monotonic_now();
}

bool ProcessRows::is_typed(const Process& process) const {
  const bool is_launched = (options_.has_launcher() ? process.parent : process.pid) == static_cast<uint64_t>(root_);
  return is_launched && !options_.pid && profile_[process.name] == process_name_for(options_.command.front());
}

void ProcessRows::rename(ProcessId process, std::string_view name) {
  Process& row = profile_.processes[process];
  if (row.command && profile_[row.name] == name) return;
  row.name = profile_.intern(name);
  set_command(process, {}, {});
}

void ProcessRows::set_command(ProcessId process, std::span<const std::string_view> words, const std::string& folder) {
  Process& row = profile_.processes[process];
  std::vector<std::string_view> kept(words.begin(), words.end());
  if (is_typed(row)) {
    kept.assign(options_.command.begin(), options_.command.end());
  } else if (!options_.keeps_arguments && !words.empty()) {
    kept = harmless_words(profile_[row.name], words, folder);
  }
  std::string text;
  for (const std::string_view word : kept) text += (text.empty() ? "" : " ") + shell_quote(word);
  row.command = profile_.intern(text);
}

bool ProcessRows::read_command(ProcessId process) {
  const auto pid = static_cast<pid_t>(profile_.processes[process].pid);
  const std::vector<std::string> words = command_line_of(pid);
  if (!words.empty())
    set_command(process, std::vector<std::string_view>(words.begin(), words.end()), fmt::format("/proc/{}/cwd", pid));
  return !words.empty();
}

}  // namespace tarry
