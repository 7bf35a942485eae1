#pragma once

#include <tarry/model/samples.h>
#include <tarry/model/walked_frames.h>
#include <tarry/record/tasks/tasks.h>

namespace tarry {

/// A thread's state at one moment.
struct ThreadSnapshot {
  Nanoseconds time = 0;  ///< On the monotonic clock.
  /// Of user space. A thread that is ending has none.
  std::optional<unwind::Registers> registers;
  bool is_32_bit = false;
  Bytes stack;  ///< From the stack pointer up.
  bool is_in_kernel = false;
  /// Leaf first.
  std::vector<RuntimeAddress> kernel_frames;
};

struct CapturedStack {
  StackId stack;
  StackQuality quality = StackQuality::Whole;
};

/// For time in the kernel of which nothing else is known.
StackId add_kernel_marker(Profile& profile, StackId caller);

/// Turns snapshots into the stacks of a profile.
class StackCapture {
 public:
  StackCapture(Profile& profile, const unwind::Cpu& cpu);

  /// A stack that is deeper than its copy can be completed only if this is called at once.
  CapturedStack capture(LiveThread& thread, const ThreadSnapshot& snapshot);
  /// For a thread with a deep stack, at a random moment between two of its samples.
  void look_again(LiveThread& thread) { thread.outer_stack.look_again(thread.tid, cpu_, live_stack_); }

  /// For a thread that stands still, of which only some registers are known. `frames` holds until the next capture.
  struct Blocked {
    CapturedStack captured;
    std::span<const unwind::WalkedFrame> frames;
    bool needs_more_stack = false;
  };
  Blocked capture_blocked(const LiveThread& thread, const unwind::Registers& registers, Bytes stack);

 private:
  CapturedStack capture_user_stack(LiveThread& thread, const ThreadSnapshot& snapshot);
  StackId intern_frames(StackId root, std::span<const unwind::WalkedFrame> frames);
  StackId add_kernel_frames(StackId stack, const ThreadSnapshot& snapshot);

  Profile& profile_;
  const unwind::Cpu& cpu_;
  std::optional<RuntimeAddress> kernel_start_;
  std::unique_ptr<unwind::RuleCache> rules_ = std::make_unique<unwind::RuleCache>();
  std::vector<unwind::WalkedFrame> frames_;
  std::vector<uint8_t> live_stack_;
};

}  // namespace tarry
