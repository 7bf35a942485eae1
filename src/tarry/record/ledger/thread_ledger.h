#pragma once

// Divides one thread's time among stacks, for every sampler.
//
// Two kinds of evidence come in. Slices say how long the thread ran, waited for a CPU and was blocked; they come from
// the kernel's accounts, and cover its life without a gap. Ticks and sightings say where it was, but only now and then.
// Every so often the ledger is settled: the time of the slices is dealt out to the stacks, in order. So totals are true
// whatever the samples were, and the wall time in any window is that window's length.
//
// Running time that the ticks do not account for is the excess. Some of it is chance, and the ticks share that. The
// rest was in the sampler's blind spot, and goes under a marker.

#include <span>
#include <vector>

#include <tarry/record/tasks/stack_capture.h>

namespace tarry {

/// Times are on the monotonic clock.
struct Slice {
  Nanoseconds start = 0;
  Nanoseconds end = 0;
  Nanoseconds running = 0;
  Nanoseconds runnable = 0;
  /// Where it was blocked for the rest. If that is unknown, the waits that claim a part share it.
  CapturedStack wait;

  Nanoseconds length() const { return end - start; }
  Nanoseconds blocked() const { return length() - std::min(length(), running + runnable); }
};

struct Tick {
  Nanoseconds time = 0;
  uint32_t cpu = kUnknownCpu;
  CapturedStack stack;
  /// The running time that it stands for.
  Nanoseconds worth = 0;
  /// It only shows where the thread enters a kernel that the other ticks cannot see.
  bool is_kernel_entry = false;
};

enum class BlindSpot : uint8_t {
  None,
  Kernel,        ///< A tick that falls in the kernel yields nothing.
  BetweenTicks,  ///< Ticks come at fixed times, so work can keep in step with them.
};

struct LedgerRules {
  bool counts_waits = false;
  /// Between ticks, and between looks at a blocked thread.
  Nanoseconds tick_period = 0;
  Nanoseconds look_period = 0;
  BlindSpot blind_spot = BlindSpot::None;
  /// Earlier time is left out.
  Nanoseconds keep_from = 0;
};

/// Why running time has no tick of its own.
enum class Unseen : uint8_t { No, Kernel, MissedByTick, NotSampled, StartAndExit };
constexpr size_t kUnseenCount = 5;

StackId stack_for(Unseen reason, Profile& profile);

struct LedgerEntry {
  /// Its time is on the monotonic clock, and it has no thread yet.
  Sample sample;
  Nanoseconds amount = 0;
  bool is_running = false;
  Unseen unseen = Unseen::No;
  /// The part of `amount` that is CPU time but no wall time.
  Nanoseconds overlap = 0;
};

class ThreadLedger {
 public:
  ThreadLedger(Profile& profile, const LedgerRules& rules) : profile_(profile), rules_(rules) {}

  /// Each starts where the one before ended.
  void add(Slice slice);
  void add(const Tick& tick);
  /// A sighting of a wait, which stands for `worth` of the blocked time whose place is unknown.
  void claim_waits(const CapturedStack& stack, Nanoseconds worth);

  /// A little time that has no stack yet is kept for the next call, unless `is_last`.
  void settle(std::vector<LedgerEntry>& entries, bool is_last);
  /// Settles all, as a new program begins. What the ticks have not seen was its start.
  void begin_program(std::vector<LedgerEntry>& entries);

  /// Whether ticks can come at all.
  bool is_sampled = true;

  /// Left out or not.
  Nanoseconds cpu_time() const { return cpu_time_; }
  Nanoseconds end() const { return end_; }
  /// How long it has run since its last tick, as of the last settling.
  Nanoseconds since_tick() const { return since_tick_; }

 private:
  struct Charge {
    CapturedStack stack;
    Nanoseconds amount = 0;
    const Tick* tick = nullptr;
    Unseen unseen = Unseen::No;
  };

  /// A thread can run this long without a tick by chance.
  Nanoseconds longest_chance_gap() const;
  bool may_wait(const std::vector<Slice>& slices) const;
  void settle_work(std::vector<LedgerEntry>& entries, bool is_last, Unseen forced);
  void settle_waits(std::vector<LedgerEntry>& entries, bool is_last);
  Charge charge_without_ticks(Nanoseconds total, Unseen forced);
  Nanoseconds take_unseen(Nanoseconds total, Nanoseconds worth, size_t ticks, Nanoseconds entries_worth);
  std::vector<Charge> charges_for(std::span<const Tick> ticks, Nanoseconds total, Unseen forced);
  /// For each tick, how long the thread ran from the one before; and then from the last to the end.
  std::vector<Nanoseconds> gaps_between(std::span<const Tick> ticks, Nanoseconds total) const;
  void enter_work(std::span<const Charge> charges, std::vector<LedgerEntry>& entries);
  void enter_wait(const Slice& span, const CapturedStack& stack, Nanoseconds amount, std::vector<LedgerEntry>& entries);

  Profile& profile_;
  const LedgerRules& rules_;
  std::vector<Slice> work_;
  std::vector<Tick> ticks_;
  std::vector<Slice> placed_waits_;
  std::vector<Slice> unplaced_waits_;
  std::vector<Charge> claims_;
  CapturedStack last_stack_;
  CapturedStack last_kernel_entry_;
  Nanoseconds end_ = 0;
  Nanoseconds cpu_time_ = 0;
  Nanoseconds since_tick_ = 0;
  /// Blocked time that has yet to make up a whole sample.
  Nanoseconds uncounted_ = 0;
  /// The recent excess that the ticks have shared, and the variance that chance gives it, in ticks.
  double excess_ = 0;
  double variance_ = 0;
  bool is_in_step_ = false;
};

}  // namespace tarry
