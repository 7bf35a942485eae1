#include <algorithm>
#include <filesystem>

#include <tarry/base/text.h>
#include <tarry/symbolize/find_binary.h>
#include <tarry/workflow/check_program.h>

namespace tarry {
namespace {

std::string locate_program(const std::string& name) {
  const char* search_path = std::getenv("PATH");
  if (contains(name, "/") || search_path == nullptr) return name;
  for (const std::string_view folder : split(search_path, ':')) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    if (std::error_code error; std::filesystem::is_regular_file(path, error)) return path;
  }
  return name;
}

bool has_section(const ObjectFile& file, std::initializer_list<std::string_view> names) {
  std::vector<uint8_t> storage;
  return std::ranges::any_of(names, [&](std::string_view name) { return file.section(name, storage).has_value(); });
}

bool mentions(const ObjectFile& file, std::string_view text) {
  std::vector<uint8_t> storage;
  const std::optional<Section> constants = file.section(".rodata", storage);
  return constants && !std::ranges::search(constants->bytes, text).empty();
}

Checkup checkup_of(const char* topic, bool is_present, const char* advice) {
  return is_present ? Checkup{topic} : Checkup{topic, Checkup::No, advice};
}

}  // namespace

Result<std::vector<Checkup>> check_program(const std::string& name) {
  return guarded([&] {
    const ObjectFile::Shared binary = or_fail(ObjectFile::open_all(locate_program(name))).at(0);
    const ObjectFile::Shared separate = BinaryFinder().find_debug_file(*binary);
    const ObjectFile& debug = separate ? *separate : *binary;
    const bool is_mach_o = binary->layout().image.has_value();
    return std::vector{
        checkup_of("symbols", is_mach_o || has_section(debug, {".symtab"}),
                   "Functions will have addresses for names. Do not strip it (Cargo: strip = false), or install its "
                   "debug package."),
        checkup_of("line tables", debug.has_debug_information(),
                   "Reports will have no lines or inlined calls. Build with -g (Cargo: debug = true)."),
        checkup_of("unwind tables", is_mach_o || has_section(*binary, {".eh_frame", ".debug_frame"}),
                   "Stacks will be cut short. Build with -fasynchronous-unwind-tables."),
        checkup_of("progress points", mentions(*binary, "_coz_get_counter"),
                   "Only causal profiling needs them. They are the macros of coz.h."),
        checkup_of("XRay sleds", has_section(*binary, {"xray_instr_map"}),
                   "Only exact call tracing needs them. Build with clang -fxray-instrument."),
    };
  });
}

}  // namespace tarry
