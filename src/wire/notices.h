#pragma once

// News of processes and threads. It does not go through the rings, because it is also sent from signal handlers, from
// the child of a vfork, and by threads that have no ring.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tarry::wire {

/// Why the runtime cannot be loaded into a program.
enum class Obstacle : uint8_t {
  None,
  NoProgram,  ///< There is nothing to run, so the exec will fail.
  Unreadable,
  Privileged,
  OtherProcessor,
  Static,
  OtherLibrary,
  Sanitizer,
  Traced,       ///< A debugger would see the runtime and its signals.
  Unreachable,  ///< It could not open the runtime or the shared memory.
};

/// `pid` runs a new program.
struct ProgramNotice {
  int32_t pid;
  int32_t parent;
  Obstacle obstacle;
  /// As the kernel has it. Empty with an obstacle.
  std::array<char, 16> name;
  uint32_t size;
  /// Its working folder, its file and its arguments, each ending in a NUL.
  std::array<char, 4056> text;
};

/// From the timer runtime.
struct TaskNotice {
  enum Kind : uint8_t {
    Started,
    Ending,
    /// There is no room for its samples.
    Refused,
    /// `parent` has waited for `pid`, and `cpu_time` includes that of the children that it waited for.
    Reaped,
  };

  Kind kind;
  int32_t pid;
  int32_t tid;
  int32_t parent;
  /// For the start of a program, the thread that called exec; otherwise zero.
  int32_t executed_by;
  /// On the monotonic clock. Both times are zero if a sandbox hides them.
  uint64_t time;
  uint64_t cpu_time;
  std::array<char, 16> name;
};

/// Any thread may post, and none ever waits. A reader that falls a whole lap behind loses notices.
template <class Notice, size_t kSlots>
struct NoticeQueue {
  static constexpr size_t kCount = kSlots;

  struct Slot {
    /// One more than the notice's number, once it is complete.
    std::atomic<uint64_t> serial;
    Notice notice;
  };

  template <class Fill>
  void post(const Fill& fill) {
    const uint64_t number = begun++;
    Slot& slot = slots[number % kCount];
    slot.serial = 0;
    fill(slot.notice);
    slot.serial = number + 1;
  }

  std::atomic<uint64_t> begun;
  std::array<Slot, kCount> slots;
};

using ProgramNotices = NoticeQueue<ProgramNotice, 256>;
using TaskNotices = NoticeQueue<TaskNotice, 16384>;

}  // namespace tarry::wire
