#pragma once

#include <tarry/binary/address_space.h>
#include <tarry/record/tasks/mapped_modules.h>

namespace tarry {

/// Keeps the code of one process up to date from /proc.
class PolledMappings {
 public:
  /// Reads them again if they are old. `is_urgent` says that some code is missing, which allows it much sooner.
  void refresh(pid_t tid, ProcessId process, AddressSpace& code, MappedModules& modules, bool is_urgent);
  /// The same, but it leaves what `code` has: the process may have moved on since that was true.
  void add_missing(pid_t tid, ProcessId process, AddressSpace& code, MappedModules& modules);
  /// The next `refresh` reads them.
  void expire() { read_at_ = 0; }

 private:
  /// By their line in the maps file.
  std::map<std::string, unwind::CodeRegion, std::less<>> regions_;
  Nanoseconds read_at_ = 0;
  Nanoseconds cost_ = 0;
};

}  // namespace tarry
