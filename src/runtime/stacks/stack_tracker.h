#pragma once

// Walks the calling thread's own stack.
//
// One walk usually shares its outer frames with the one before. When it reaches a frame that it knows, it only checks
// that the return addresses above are still in place, which is several times as quick as unwinding them.

#include <runtime/stacks/loaded_code.h>
#include <runtime/stacks/spare_stack.h>
#include <wire/events.h>

#include <span>
#include <utility>

#include <tarry/unwind/stack_walk.h>

namespace tarry::runtime {

/// The registers that a walk starts from.
struct WalkStart {
  /// For a caller, an address inside its call instruction.
  uint64_t address;
  uint64_t stack_pointer;
  uint64_t frame_pointer;
};

inline WalkStart start_of(const unwind::Registers& registers) {
  return {registers.pc.value, registers[kCpu.stack_pointer], registers[kCpu.frame_pointer]};
}

/// The caller of the function that this is inlined into.
[[gnu::always_inline]] inline WalkStart caller() {
  return {call_site({reinterpret_cast<uint64_t>(__builtin_return_address(0))}).value,
          reinterpret_cast<uint64_t>(__builtin_dwarf_cfa()), *static_cast<uint64_t*>(__builtin_frame_address(0))};
}

struct TrackedFrame {
  WalkStart registers;
  /// Where its frame pointer was read; zero if it is the one that the walk started with.
  uint64_t frame_pointer_slot;
  /// Where the return address to its caller lies, and what lay there.
  uint64_t return_slot;
  uint64_t return_address;
  /// Of this frame and its callers.
  uint64_t hash;
  bool needs_frame_pointer;
};

/// It starts as zeros, and then needs `reset`.
class StackTracker {
 public:
  /// Stacks get other hashes than before.
  void reset();
  /// A signal handler can give `all` the registers, which the loader's and some hand-written code need.
  void walk(uint64_t address, uint64_t stack_pointer, uint64_t frame_pointer, const unwind::Registers* all);

  /// Outermost first.
  std::span<const TrackedFrame> frames() const { return std::span(frames_).first(depth_); }
  SpareStack& spare_stack() { return spare_; }
  wire::StackEnd end() const { return end_; }
  uint64_t hash() const { return frames_[depth_ - 1].hash; }
  /// How many outer frames have stayed the same since the last call.
  uint32_t take_unchanged() { return std::exchange(unchanged_, depth_); }

 private:
  /// How many of the first `count` known frames lie outside the innermost one that has changed; `count` if none has.
  uint32_t check_outer_frames(uint32_t count, const WalkStart& now) const;
  /// For signal frames, code without rules and the like. It starts at `fresh_[count]`, and returns the new count.
  uint32_t finish_slowly(uint32_t count, const unwind::Registers* all);
  unwind::WalkEnd walk_on(unwind::StackWalk& walk, unwind::WalkEnd end);
  unwind::StackWindow window_around(uint64_t address);
  void adopt(uint32_t kept, uint32_t fresh);

  ReadablePages pages_;
  uint64_t seed_;
  uint32_t generation_;
  uint32_t depth_;
  uint32_t unchanged_;
  wire::StackEnd end_;
  bool can_join_;
  std::optional<LoadedCode> code_;
  std::array<TrackedFrame, wire::kMostFrames> frames_;
  /// The new frames of a walk, innermost first.
  std::array<TrackedFrame, wire::kMostFrames> fresh_;
  std::array<unwind::WalkedFrame, wire::kMostFrames> slow_frames_;
  unwind::RuleCache slow_rules_;
  SpareStack spare_;
};

}  // namespace tarry::runtime
