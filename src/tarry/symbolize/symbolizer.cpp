#include <algorithm>

#include <fmt/core.h>

#include <tarry/binary/disassemble.h>
#include <tarry/symbolize/intern_names.h>
#include <tarry/symbolize/symbolizer.h>

namespace tarry {
namespace {

/// How much a name tells: nothing, an address range, a symbol, or a line too.
int detail_of(const Profile& profile, FrameId frame) {
  if (!frame) return 0;
  if (profile[frame].file) return 3;
  return profile[profile[frame].function].kind == FunctionKind::Unnamed ? 1 : 2;
}

InlineChain name_from_address(const Profile& profile, const Location& location) {
  const std::string address = fmt::format("{:#x}", location.address.value_or(FileAddress()).value);
  return {{.function = location.module ? fmt::format("{}+{}", profile.module_name(location.module), address) : address,
           .has_symbol = false}};
}

}  // namespace

NameSource* Symbolizer::names_of(ModuleId module) {
  const auto [entry, is_new] = sources_.try_emplace(module);
  if (is_new) entry->second = finder_.names_of(profile_, module);
  return entry->second.get();
}

void Symbolizer::name_locations() {
  finder_.report_strangers(profile_);
  const int enough_detail = finder_.has_hints() ? 3 : 1;
  std::vector<bool> improved(profile_.modules().end_id());
  for (const LocationId id : profile_.locations().ids()) {
    const Location location = profile_[id];
    const int detail = detail_of(profile_, location.frame);
    if (detail >= enough_detail) continue;
    NameSource* names = location.address ? names_of(location.module) : nullptr;
    const FrameId frame =
        names != nullptr ? intern_chain(profile_, location.module, names->chain_at(*location.address)) : FrameId();
    if (detail_of(profile_, frame) > detail) {
      profile_.name_location(id, frame);
      improved[location.module.value] = true;
    } else if (!location.frame) {
      profile_.name_location(id, intern_chain(profile_, location.module, name_from_address(profile_, location)));
    }
  }
  for (CodeBlock& block : profile_.code) {
    if (!improved[block.module.value]) continue;
    const FunctionCode code{profile_[block.module].architecture, block.start, as_bytes(block.bytes)};
    block = intern_code(profile_, block.module, describe_code(*names_of(block.module), code));
  }
}

std::optional<size_t> Symbolizer::block_at(ModuleId module, FileAddress address) {
  const auto stored = std::ranges::find_if(
      profile_.code, [&](const CodeBlock& block) { return block.module == module && block.range().contains(address); });
  if (stored != profile_.code.end()) return stored - profile_.code.begin();

  NameSource* names = names_of(module);
  const std::optional<FunctionCode> code = names != nullptr ? names->code_at(address) : std::nullopt;
  if (!code) return std::nullopt;
  profile_.code.push_back(intern_code(profile_, module, describe_code(*names, *code)));
  return profile_.code.size() - 1;
}

DecodedBlocks Symbolizer::decode_around(std::span<const LocationId> locations) {
  DecodedBlocks decoded;
  for (const LocationId id : locations) {
    const Location location = profile_[id];
    const std::optional<size_t> index = location.address ? block_at(location.module, *location.address) : std::nullopt;
    if (!index || decoded.contains(*index)) continue;
    const CodeBlock& block = profile_.code[*index];
    decoded[*index] = disassemble(profile_[block.module].architecture, block.start, as_bytes(block.bytes));
  }
  return decoded;
}

bool Symbolizer::confirms_file(ModuleId module, FileAddress address, std::string_view file) {
  NameSource* names = names_of(module);
  return names != nullptr && std::ranges::any_of(names->chain_at(address), [&](const SourceFrame& frame) {
           return frame.file == file || frame.function_file == file;
         });
}

}  // namespace tarry
