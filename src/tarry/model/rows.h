#pragma once

// The rows of a profile's tables. The numbers of all enums here are stored in `.tarry` files.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <tarry/base/address.h>
#include <tarry/base/architecture.h>
#include <tarry/base/id.h>

namespace tarry {

using StringId = Id<std::string_view>;
using ModuleId = Id<struct Module>;
using FunctionId = Id<struct Function>;
using FrameId = Id<struct Frame>;
using LocationId = Id<struct Location>;
using StackId = Id<struct Stack>;
using ProcessId = Id<struct Process>;
using ThreadId = Id<struct Thread>;

enum class ModuleKind : uint8_t {
  File = 0,
  Kernel = 1,
  Memory = 2,  ///< Code without a file: the vdso, or what a JIT compiler made.
};

/// An executable or library.
struct Module {
  StringId path;
  StringId build_id;  ///< Build id or UUID, in lower-case hexadecimal.
  Architecture architecture = Architecture::Other;
  ModuleKind kind = ModuleKind::File;
  // What a symbol store files a Windows module under.
  StringId pdb_path;
  uint32_t time_stamp = 0;
  uint32_t image_size = 0;

  bool is_windows() const { return image_size != 0; }
  bool operator==(const Module&) const = default;
};

enum class FunctionKind : uint8_t {
  Named = 0,
  Unnamed = 1,  ///< Has no symbol; its name is made from its address.
  Marker = 2,   ///< Not code, such as the root of cut stacks.
};

struct Function {
  StringId name;  ///< Demangled.
  ModuleId module;
  StringId file;  ///< With `line`, where it is defined.
  uint32_t line = 0;
  FunctionKind kind = FunctionKind::Named;
  /// See `SourceFrame::variant`.
  uint64_t variant = 0;
  /// What the profile's source calls an unnamed function in some stacks but not in others.
  StringId hint;

  bool operator==(const Function&) const = default;
};

/// A source position in a function. Following `inlined_into` gives the inline chain; that id is always lower.
struct Frame {
  FunctionId function;
  StringId file;
  uint32_t line = 0;
  FrameId inlined_into;

  bool operator==(const Frame&) const = default;
};

/// A place in the code. It may have a name without an address, or the reverse. For a caller the address lies inside
/// the call instruction.
struct Location {
  ModuleId module;
  std::optional<FileAddress> address;
  FrameId frame;  ///< The innermost.
};

/// A node of the prefix tree of all stacks. The caller's id is always lower.
struct Stack {
  StackId caller;
  LocationId location;

  bool operator==(const Stack&) const = default;
};

/// A process that calls exec keeps its row, which then has the name and command of its last program.
struct Process {
  uint64_t pid = 0;
  StringId name;
  uint64_t parent = 0;  ///< Its pid; zero if unknown.
  /// As much of its command line as may be kept, quoted as for a shell.
  StringId command;

  bool operator==(const Process&) const = default;
};

struct Thread {
  ProcessId process;
  uint64_t tid = 0;
  StringId name;

  bool operator==(const Thread&) const = default;
};

enum class MappingSource : uint8_t { Recorded = 0, LoadEvent = 1, AssumedLinkAddress = 2, User = 3 };

constexpr std::string_view name_of(MappingSource source) {
  constexpr std::array<std::string_view, 4> kNames{"recorded", "load event", "usual link address", "--slide"};
  return kNames[static_cast<size_t>(source)];
}

/// Where a process had a module.
struct Mapping {
  ProcessId process;  ///< None means any.
  ModuleId module;
  RuntimeAddress start;
  /// Nothing if the address that it was linked at is unknown. Its locations then count from its start.
  std::optional<LoadBias> bias;
  MappingSource source = MappingSource::Recorded;
};

/// The machine code of one function, or of one part of a function that the compiler split.
struct CodeBlock {
  /// The source position of the instructions from `offset` up to the next span.
  struct Span {
    uint32_t offset = 0;
    FrameId frame;
  };
  /// A place outside the block that it calls or jumps to.
  struct Target {
    FileAddress address;
    StringId name;
  };

  ModuleId module;
  FileAddress start;
  std::string bytes;
  std::vector<Span> spans;  ///< In order of offset.
  std::vector<Target> targets;

  FileRange range() const { return {start, bytes.size()}; }
};

}  // namespace tarry
