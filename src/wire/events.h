#pragma once

// What the rings carry. An event is a header word and its values.
//
// Whatever gives something up is written before it happens, and whatever takes something after. So if one event caused
// another in any thread, it is in its ring before the other is stamped.

#include <cstdint>

namespace tarry::wire {

enum class EventKind : uint8_t {
  /// A line of /proc/self/maps, padded with NULs.
  Mapping,
  /// A `StackHeader`, then the frames that follow those it shares with the thread's last stack, outermost first.
  Stack,
  /// After a binary's mappings: an address in it, its key, and whether it is the executable. Then zero, or the
  /// address of the shared memory if the process stands still until this has been read.
  Binary,
  /// The process has called exit, and run its destructors.
  Exited,

  /// An address and a `sized_stack`.
  Allocated,
  Mapped,
  Remapped,     ///< It counts only if the thread's last `Unmapped` was of anonymous memory.
  NotUnmapped,  ///< The same, after a failure.
  /// An address.
  Freed,
  FreedAtOnce,  ///< Before the thread allocated anything else.
  KeptByRuntime,
  /// The slot of a stack whose blocks the C++ library keeps.
  RuntimeStack,
  /// A realloc failed, so the thread's last free did not happen. The second value is whether it was at once.
  NotFreed,
  /// An address and a size.
  Unmapped,
  /// The program's own malloc comes before the runtime's.
  OwnAllocator,

  /// The slot of the stack that a CPU timer found.
  Ticked,
  /// The slot of a stack, and how long it waited for something outside the program.
  Waited,

  /// The timer sampler's: the thread's CPU time, the slot of a stack with the CPU above it, and how much the ticks
  /// since the last signal counted as user time and as kernel time.
  Sampled,

  // Calls are stamped by the clock that `CallsBoard` names, and are in order only within their thread.
  /// The address that a hook reports and the frame's place, and for the last also the first argument.
  Entered = 20,
  Left,
  LeftByJump,
  EnteredWithArgument,
  /// A stamp, a type, a size and the bytes. A typed event is sent as one of these.
  CustomEvent,
  TypedEvent,
  /// The process is about to end.
  StillThere,
  /// An exception or a longjmp goes on at the place that the second value gives.
  Landed,
  ThreadEnding,
};

struct EventHeader {
  /// With this count, the true one is the first value, which does not count itself.
  static constexpr uint64_t kLong = 7;

  uint64_t values : 3;
  uint64_t kind : 5;
  uint64_t stamp : 56;
};

/// A thread numbers the stacks that it has sent, and reuses the numbers.
constexpr uint32_t kStackSlots = 1U << 14U;
constexpr uint32_t kMostFrames = 8192;
/// Marks the address of a signal frame.
constexpr uint64_t kSignalFrameBit = uint64_t{1} << 63U;

enum class StackEnd : uint16_t { Root, GuessedRoot, TooDeep, NoRules };

struct StackHeader {
  uint16_t slot;
  StackEnd end;
  uint32_t shared_frames;
};

constexpr uint64_t sized_stack(uint64_t size, uint32_t slot) { return size * kStackSlots + slot; }
constexpr uint64_t size_in(uint64_t sized_stack) { return sized_stack / kStackSlots; }
constexpr uint32_t slot_in(uint64_t sized_stack) { return sized_stack % kStackSlots; }

}  // namespace tarry::wire
