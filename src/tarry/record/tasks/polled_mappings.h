#pragma once

#include <tarry/record/tasks/mapped_modules.h>
#include <tarry/record/tasks/tasks.h>

namespace tarry {

/// Keeps the code of one process up to date from /proc.
class PolledMappings {
 public:
  /// Reads them again if they are old, or lack `pc`.
  void refresh(LiveThread& thread, RuntimeAddress pc, MappedModules& modules);

 private:
  /// By their line in the maps file.
  std::map<std::string, unwind::CodeRegion, std::less<>> regions_;
  Nanoseconds read_at_ = 0;
  Nanoseconds cost_ = 0;
};

}  // namespace tarry
