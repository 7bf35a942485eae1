#pragma once

#include <map>

#include <tarry/binary/symbol_table.h>
#include <tarry/record/tasks/mapped_modules.h>
#include <tarry/record/tasks/proc_files.h>
#include <tarry/unwind/stack_walk.h>

namespace tarry {

/// Tells what a blocked thread waits for: "lock", "sleep" and so on.
class WaitKinds {
 public:
  explicit WaitKinds(const MappedModules& modules) : modules_(modules) {}

  /// `frames` are the thread's, leaf first.
  std::string_view kind_of(const BlockedCall& call, const ThreadFiles& files,
                           std::span<const unwind::WalkedFrame> frames);

 private:
  struct Symbols {
    /// It holds their names.
    ObjectFile::Shared binary;
    SymbolTable table;
  };

  std::string_view kind_of_futex(const BlockedCall& call, std::span<const unwind::WalkedFrame> frames);
  /// Empty if the name of the frame's function does not say.
  std::string_view kind_by_name(const unwind::WalkedFrame& frame);

  const MappedModules& modules_;
  std::map<ModuleId, Symbols> symbols_;
  std::map<std::pair<ModuleId, FileAddress>, std::string_view> kinds_;
};

}  // namespace tarry
