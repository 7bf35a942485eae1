#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/formats/formats.h>

namespace tarry {
namespace {

std::string why_unreadable(Input& input) {
  if (input.archive() != nullptr) return "holds no profile that tarry can read";
  if (!input.stream().damage().empty()) return "cannot be read: " + input.stream().damage();
  if (input.head().empty()) return "is empty";
  if (input.head().starts_with("\177ELF") || input.head().starts_with("#!") || input.head().starts_with("MZ")) {
    return "is a program, not a profile. To record it: tarry record -- " + input.path();
  }
  const std::string_view line = trim(input.head().substr(0, input.head().find('\n')));
  const bool has_weight = contains(line, " ") && parse_unsigned(line.substr(line.rfind(' ') + 1));
  return "is not a profile in a format that tarry reads" + std::string(where_other_formats_are()) +
         (has_weight ? ". Folded stacks without any callers need a name that ends in .folded." : "");
}

}  // namespace

const Format* recognise(const Input& input) {
  for (const Format* format : all_formats()) {
    if (format->sniff(input)) return format;
  }
  return nullptr;
}

Result<const Format*> read_profile(const std::string& path, const ReadOptions& options, Profile& profile,
                                   SampleSink& sink) {
  return guarded([&] {
    Input input(path, options.on_progress, options.location);
    const Format* format = recognise(input);
    if (format == nullptr) fail(fmt::format("{} {}", path, why_unreadable(input)));
    if (format->read == nullptr)
      fail(fmt::format("{} is in the {} format, which tarry only writes", path, format->name));
    const Result<void> read = guarded([&] { format->read(input, options, profile, sink); });
    if (!read) fail(fmt::format("{}: {}", path, read.error().message), read.error().kind);
    return format;
  });
}

}  // namespace tarry
