
#include <fmt/core.h>

#include <tarry/base/page_start.h>
#include <tarry/base/path.h>
#include <tarry/formats/formats.h>
#include <tarry/workflow/output.h>

namespace tarry {
namespace {

/// Other tools' files may hold much more than a profile, as a zip archive with a trace in it does.
bool is_own_output(const std::string& path) {
  const Input input(path);
  const Format* format = recognise(input);
  return input.head().starts_with(kPageStart) || (format != nullptr && format->can_write());
}

bool is_taken(const std::string& path) {
  std::error_code error;
  return std::filesystem::exists(std::filesystem::symlink_status(to_path(path), error));
}

}  // namespace

std::unique_ptr<OutputFile> create_output(const std::string& path, bool force) {
  std::error_code error;
  if (force && std::filesystem::is_regular_file(to_path(path), error) &&
      !std::filesystem::is_empty(to_path(path), error) && !is_own_output(path)) {
    fail(path +
         " is not a profile or report of tarry's, so -f does not replace it. Remove it, or choose another name.");
  }
  return std::make_unique<OutputFile>(path, force);
}

std::string unused_path(const std::string& path) {
  const std::string extension = to_path(path).extension().string();
  const std::string stem = path.substr(0, path.size() - extension.size());
  std::string unused = path;
  for (int number = 2; is_taken(unused); ++number) unused = fmt::format("{}_{}{}", stem, number, extension);
  return unused;
}

std::unique_ptr<OutputFile> create_at_unused_path(const std::string& path) {
  while (true) {
    const std::string unused = unused_path(path);
    Result<std::unique_ptr<OutputFile>> file = guarded([&] { return std::make_unique<OutputFile>(unused, false); });
    if (file || !is_taken(unused)) return or_fail(std::move(file));
  }
}

std::string rescue(const OutputFile& file, const std::string& place) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::create_directories(to_path(place).parent_path(), error);
  const fs::path name = to_path(place).filename();
  // The path as it was given leads nowhere once the working folder has been removed.
  const bool is_as_given =
      is_same_file((to_path(file.path()).parent_path() / ".").string(), to_path(place).parent_path().string());
  std::string reason;
  for (const std::string& path :
       {is_as_given ? file.path() : place, name.string(), (fs::temp_directory_path(error) / name).string()}) {
    const Result<std::string> saved = guarded([&] {
      const std::unique_ptr<OutputFile> again = create_at_unused_path(path);
      file.copy_to(*again);
      again->keep();
      return again->path();
    });
    if (saved) return *saved;
    if (reason.empty()) reason = saved.error().message;
  }
  fail(fmt::format("{} was deleted during the recording, and there is no place to save it again: {}", file.path(),
                   reason));
}

bool is_same_file(const std::string& first, const std::string& second) {
  std::error_code error;
  return std::filesystem::equivalent(to_path(first), to_path(second), error);
}

void expect_other_file(const std::string& input, const std::string& output) {
  if (is_same_file(input, output))
    fail(input + " is both an input and the output. Choose another name.", ErrorKind::Usage);
}

}  // namespace tarry
