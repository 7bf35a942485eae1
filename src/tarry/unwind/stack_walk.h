#pragma once

// Walks a stack from the leaf to the root.
//
// Nearly every frame is stepped with a cached rule that tracks only the program counter, the stack pointer and the
// frame pointer. The rest (signal frames, realigned stacks, hand-written assembly) take the full DWARF row. If such a
// row needs a register that the quick steps dropped, the walk starts again and takes full rows throughout.

#include <span>

#include <tarry/unwind/rule_cache.h>
#include <tarry/unwind/stack_window.h>

namespace tarry::unwind {

struct WalkedFrame {
  /// For a caller, an address inside its call instruction.
  RuntimeAddress address;
  /// Null only for a leaf outside all known code.
  const CodeRegion* region = nullptr;
  /// Where on the stack this frame's address was found; zero if it came from a register.
  uint64_t slot = 0;
  bool is_signal_frame = false;
};

enum class WalkEnd : uint8_t {
  Root,
  OutsideWindow,  ///< `missing_address()` is needed; `resume` can go on.
  TooManyFrames,
  NoRules,        ///< Code without unwind rules, and no believable caller.
  BadFrame,       ///< The rules lead to something that is not a caller.
  NeedsRegister,  ///< The rules use a register whose value is lost.
};

class StackWalk {
 public:
  /// `storage` receives the frames and limits their number.
  StackWalk(const Cpu& cpu, const CodeMap& code, RuleCache& cache, std::span<WalkedFrame> storage)
      : cpu_(cpu), code_(code), cache_(cache), storage_(storage) {}

  WalkEnd start(const Registers& registers, const StackWindow& window);
  /// The same, with full rows from the first frame on.
  WalkEnd start_with_all_registers(const Registers& registers, const StackWindow& window);
  /// Goes on from the last frame, in another part of the stack.
  WalkEnd resume(const StackWindow& window);

  /// Goes on from a last frame that needs the frame pointer, which was not among the registers.
  WalkEnd find_frame_pointer(const StackWindow& window);

  /// Leaf first.
  std::span<const WalkedFrame> frames() const { return storage_.first(count_); }
  uint64_t missing_address() const { return missing_address_; }
  /// Whether any caller was found without unwind rules, and without proof.
  bool guessed() const { return guessed_; }
  /// Whether the frame pointer was not where its function's code said, and had to be searched for.
  bool searched() const { return searched_; }

 private:
  /// Nothing means that the step added a frame.
  using Step = std::optional<WalkEnd>;
  enum class Callee : uint8_t { Same, Unknown, Other };

  WalkEnd walk_from(const Registers& registers, const StackWindow& window);
  Step step(const StackWindow& window);
  Step step_by_rule(const FrameRule& rule, const StackWindow& window);
  Step step_by_row(const StackWindow& window);
  Step step_by_guess(const StackWindow& window);
  Step add_caller(uint64_t value, uint64_t slot, bool was_interrupted = false);
  Step lack(uint64_t address);
  bool follows_call(uint64_t value) const;
  /// Whether the thread has yet to run its first instruction.
  bool is_new_thread() const;
  bool follows_call_to_leaf(uint64_t value) const;
  /// Whether the call that `value` follows is of the function at `start`.
  Callee callee_before(uint64_t value, RuntimeAddress start) const;

  const Cpu& cpu_;
  const CodeMap& code_;
  RuleCache& cache_;
  std::span<WalkedFrame> storage_;
  size_t count_ = 0;
  Registers registers_;
  uint64_t missing_address_ = 0;
  bool tracks_all_registers_ = false;
  bool guessed_ = false;
  bool searched_ = false;
};

}  // namespace tarry::unwind
