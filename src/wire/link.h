#pragma once

// The memory that the recorder shares with the runtime in every process of a program.
//
// Each thread appends events to a ring of its own, so threads share no lock and nothing is lost when one is killed.
// Robust mutexes, which the kernel marks when their owner ends or calls exec, tell each side that the other has gone.

#include <pthread.h>
#include <wire/notices.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tarry::wire {

/// A program gets these two settings after all others, and the runtime takes them out again. The loader obeys the last
/// LD_PRELOAD, so the user's own stays as it is. The second is the path of this memory; then, each after a colon, the
/// thread that called exec, and the system calls that a sandbox forbids.
constexpr std::string_view kPreloadSetting = "LD_PRELOAD=";
constexpr std::string_view kLinkSetting = "TARRY_LINK=";
/// Changes with the layout.
constexpr uint64_t kLinkMagic = 0x7461727279'000002;

constexpr uint32_t kRingCount = 4096;
constexpr uint64_t kRingWords = 131072;
constexpr size_t kCacheLine = 64;

enum class RingState : uint32_t { Free, Claimed, Open };

// NOLINTBEGIN(clang-analyzer-optin.performance.Padding): what each side writes has its own cache line.
struct RingControl {
  std::atomic<RingState> state;
  /// Tells programs apart: a fork or an exec gives a new one.
  uint32_t image;
  int32_t pid;
  int32_t tid;
  int32_t parent;
  /// The thread that became this image by calling exec. Zero in the child of a fork.
  int32_t executed_by;
  std::array<char, 16> name;
  pthread_mutex_t held_by_thread;
  /// Counts of words, which only grow.
  alignas(kCacheLine) std::atomic<uint64_t> written;
  alignas(kCacheLine) std::atomic<uint64_t> taken;
  /// A futex. The thread sets it while it waits for room.
  std::atomic<uint32_t> is_waiting;
};

struct LinkControl {
  uint64_t magic;
  /// Events are stamped in nanoseconds after this time of the monotonic clock.
  uint64_t epoch;
  /// How many rings the recorder has mapped.
  uint32_t ring_count;
  /// The recorder's user, and the paths by which a new program finds the runtime and this memory.
  uint32_t user;
  std::array<char, 4096> library_path;
  std::array<char, 64> link_path;
  /// Whether the recorder wants every argument of each program.
  bool keeps_arguments;
  pthread_mutex_t held_by_recorder;
  std::atomic<uint32_t> images;
  /// No ring from this one on has been used.
  std::atomic<uint32_t> ring_limit;
  /// Those that found every ring taken.
  std::atomic<uint32_t> lost_threads;
  /// Some process has forbidden itself a system call that the runtime needs to walk stacks.
  std::atomic<bool> was_hindered;
  /// A futex. It is set when a ring is a quarter full.
  alignas(kCacheLine) std::atomic<uint32_t> doorbell;
  TaskNotices tasks;
  /// For the template's own settings and state.
  alignas(kCacheLine) std::array<std::byte, 1U << 20U> board;
  std::array<RingControl, kRingCount> rings;
  ProgramNotices programs;
};
// NOLINTEND(clang-analyzer-optin.performance.Padding)

using RingWords = std::array<uint64_t, kRingWords>;

struct LinkMemory {
  LinkControl control;
  /// Aligned for any size of page.
  alignas(1U << 16U) std::array<RingWords, kRingCount> words;
};

constexpr uint32_t rings_within(uint64_t bytes) {
  return std::clamp<uint64_t>(bytes / sizeof(RingWords), 16, kRingCount);
}
constexpr size_t size_with(uint32_t rings) { return offsetof(LinkMemory, words) + rings * sizeof(RingWords); }

template <class Board>
Board& board_of(LinkControl& control) {
  static_assert(sizeof(Board) <= sizeof control.board);
  return *reinterpret_cast<Board*>(control.board.data());
}

inline void hold_for_life(pthread_mutex_t& mutex) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&mutex, &kind);
  static_cast<void>(pthread_mutex_trylock(&mutex));
}

/// Whether the thread that called `hold_for_life` still lives and holds it.
inline bool is_held(const pthread_mutex_t& mutex) {
  constexpr int kOwnerBits = 0x3FFFFFFF;  // FUTEX_TID_MASK
  return (__atomic_load_n(&mutex.__data.__lock, __ATOMIC_ACQUIRE) & kOwnerBits) != 0;
}

}  // namespace tarry::wire
