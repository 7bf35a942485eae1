#include <unistd.h>

#include <filesystem>

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/workflow/cargo_runner.h>

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS has it in no header.

namespace tarry {

std::string cargo_variable(std::string_view key) {
  std::string name = "CARGO_" + std::string(key);
  for (char& c : name) c = c == '-' || c == '.' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return name;
}

std::string runner_setting(std::string_view triple) {
  // Cargo splits the value at spaces, which tarry's own path may have.
  const std::string own = fmt::format("/proc/{}/exe", getpid());
  return fmt::format("{}={} {}", cargo_variable(fmt::format("target.{}.runner", triple)),
                     access(own.c_str(), X_OK) == 0 ? own : "tarry", kAsRunner);
}

/// Each item lies between NULs, and its first letter says what it is.
std::string describe_runner_call(std::span<const std::string> command) {
  std::string text;
  const auto add = [&](char kind, std::string_view item) { text.append({'\0', kind}).append(item); };
  add('F', std::filesystem::current_path().string());
  for (const std::string& word : command) add('W', word);
  for (char** each = environ; *each != nullptr; ++each) add('E', *each);
  return text + '\0';
}

std::optional<RunnerCall> find_runner_call(std::string_view output) {
  const std::vector<std::string_view> items = split(output, '\0');
  RunnerCall call;
  for (size_t index = 1; index + 1 < items.size(); ++index) {
    if (items[index].starts_with('F')) call.folder = items[index].substr(1);
    if (items[index].starts_with('W')) call.command.emplace_back(items[index].substr(1));
    if (items[index].starts_with('E')) call.environment.emplace_back(items[index].substr(1));
  }
  return call.command.empty() ? std::nullopt : std::optional(call);
}

}  // namespace tarry
