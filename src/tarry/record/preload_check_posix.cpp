#include <unistd.h>

#include <filesystem>
#include <ranges>

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/binary/object_file.h>
#include <tarry/record/preload_check.h>

namespace tarry {

std::optional<std::string> find_setting(std::string_view name, std::span<const std::string> settings) {
  for (const std::string& setting : std::views::reverse(settings)) {
    if (setting.starts_with(name)) return setting.substr(name.size());
  }
  const char* inherited = std::getenv(std::string(name.substr(0, name.size() - 1)).c_str());
  return inherited != nullptr ? std::optional<std::string>(inherited) : std::nullopt;
}

std::string locate_program(const std::string& name, std::span<const std::string> settings) {
  if (contains(name, "/")) return name;
  const std::string folders = find_setting("PATH=", settings).value_or("/bin:/usr/bin");
  for (const std::string_view folder : split(folders, ':')) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    if (std::error_code error; std::filesystem::is_regular_file(path, error) && access(path.c_str(), X_OK) == 0)
      return path;
  }
  return name;
}

std::string private_allocator(const std::string& path) {
  const ObjectFile::Shared file = ObjectFile::open(path).value_or(nullptr);
  // Their messages are there even when the symbols are stripped.
  for (const auto& [name, message] : {std::pair("jemalloc", "<jemalloc>: "), std::pair("mimalloc", "mimalloc: "),
                                      std::pair("tcmalloc", "tcmalloc: large alloc")}) {
    if (file && file->section_holds(".rodata", message)) {
      return fmt::format(
          "has {} linked in, and what it gets from there is missing from the profile. Link the allocator as a shared "
          "library, or use the system's (Rust: remove #[global_allocator]).",
          name);
    }
  }
  for (const std::string_view function : {"mallocx", "tc_malloc", "mi_malloc"}) {
    if (file && file->section_holds(".dynstr", fmt::format("{0}{1}{0}", '\0', function))) {
      return fmt::format("uses {}, and what it gets from there is missing from the profile. Build it to call malloc.",
                         function);
    }
  }
  return {};
}

}  // namespace tarry
