#pragma once

#include <runtime/link/connection.h>
#include <runtime/link/ring_writer.h>
#include <runtime/stacks/stack_tracker.h>

namespace tarry::runtime {

/// A thread's link to the recorder. It is not reentrant.
class LinkedThread {
 public:
  /// The calling thread's, which is made on first use. Null if there is no recorder, or no room.
  static LinkedThread* current() { return is_linked() ? own : link_calling_thread(); }
  static bool is_linked() { return own != nullptr && own->image_ == current_image(); }

  RingWriter& writer() { return writer_; }
  SpareStack& spare_stack() { return stack_.spare_stack(); }
  const StackTracker& stack() const { return stack_; }

  const StackTracker& walk(const WalkStart& start, const unwind::Registers* all = nullptr) {
    stack_.walk(start.address, start.stack_pointer, start.frame_pointer, all);
    return stack_;
  }

  /// Walks the stack, sends it if the recorder does not have it, and returns its slot.
  uint32_t send_stack(const WalkStart& start, const unwind::Registers* all = nullptr) {
    const uint32_t slot = walk(start, all).hash() % wire::kStackSlots;
    if (sent_[slot] != stack_.hash()) define_stack(slot);
    return slot;
  }

 private:
  static LinkedThread* link_calling_thread();
  void define_stack(uint32_t slot);

  static inline constinit thread_local LinkedThread* own = nullptr;

  uint32_t image_;
  RingWriter writer_;
  std::array<uint64_t, wire::kStackSlots> sent_;
  StackTracker stack_;
};

}  // namespace tarry::runtime
