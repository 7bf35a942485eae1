#pragma once

#include <memory>

#include <tarry/base/id.h>
#include <tarry/binary/name_source.h>

namespace tarry {

using ModuleId = Id<struct Module>;

/// The binaries on this machine, for a reader whose addresses are run-time ones.
class LocalBinaries {
 public:
  virtual ~LocalBinaries() = default;

  /// Null unless a binary or debug file with the module's id is at hand.
  virtual NameSource* names_of(ModuleId module) = 0;
  /// The modules of the files that the user named.
  virtual std::vector<ModuleId> named_modules() = 0;
  /// One of the named modules is not part of the trace.
  virtual void note_stranger(ModuleId module) = 0;
  /// The trace does not say where `module` was loaded. `names` are the trace's own for it, or null.
  virtual void note_unplaced(ModuleId module, std::shared_ptr<NameSource> names) = 0;
};

}  // namespace tarry
