#pragma once

#include <map>
#include <span>

#include <tarry/model/decoded_blocks.h>
#include <tarry/symbolize/find_binary.h>

namespace tarry {

/// Adds what local binaries know to a profile that has been read. A binary is opened only when something is missing.
class Symbolizer {
 public:
  Symbolizer(Profile& profile, const SymbolSearch& search) : profile_(profile), finder_(search) {}

  /// Names the locations that have no name and, if the user named files or folders, those that have no line. What
  /// remains is named by its address, so that afterwards every location has a frame.
  void name_locations();

  /// The instructions of the functions that hold `locations`, by index in the profile's `code`. Code that the profile
  /// lacks is added to it from the binary.
  DecodedBlocks decode_around(std::span<const LocationId> locations);

  /// Whether the debug information of a matching local binary puts `address` in `file`.
  bool confirms_file(ModuleId module, FileAddress address, std::string_view file);

 private:
  NameSource* names_of(ModuleId module);
  std::optional<size_t> block_at(ModuleId module, FileAddress address);

  Profile& profile_;
  BinaryFinder finder_;
  std::map<ModuleId, std::unique_ptr<NameSource>> sources_;
};

}  // namespace tarry
