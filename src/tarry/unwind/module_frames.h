#pragma once

#include <tarry/unwind/frame_table.h>

namespace tarry::unwind {

/// What the unwinder needs from one binary.
class ModuleFrames {
 public:
  virtual std::optional<FrameDescription> description_at(FileAddress address) const = 0;
  /// A few bytes of code that end just before `address`.
  virtual Bytes code_before(FileAddress address) const = 0;
  /// The code from `address` on. Only the walk of a blocked thread asks for it.
  virtual Bytes code_from(FileAddress /*address*/) const { return {}; }
  /// Whether `address` is in the code that the system starts, which has no caller.
  virtual bool is_entry_code(FileAddress address) const = 0;

 protected:
  // A virtual one would need the C++ library, which the runtime does without.
  ~ModuleFrames() = default;
};

/// Executable memory in a process.
struct CodeRegion {
  RuntimeRange range;
  LoadBias bias;
  /// Tells binaries apart in the rule cache, so that rules outlive a mapping and serve every process. Not zero.
  uint32_t module = 0;
  /// Null for code without a readable binary.
  const ModuleFrames* frames = nullptr;
  /// It only stands between the program and the C library, so its frames are left out of stacks.
  bool is_hidden = false;
};

/// The executable memory of a process.
class CodeMap {
 public:
  virtual const CodeRegion* find(RuntimeAddress address) const = 0;

 protected:
  ~CodeMap() = default;
};

}  // namespace tarry::unwind
