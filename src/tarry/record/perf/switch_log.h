#pragma once

// Turns one thread's context switches into the slices of its ledger.
//
// The switches tell exactly when it ran, was preempted and was blocked. They do not tell when it was woken: the wait
// for a CPU after that, and the work of switching to it, are known only as totals, and are taken evenly from the ends
// of its recent waits. Nor do they tell where it waited. A wait that lasted until a look has that look's stack, and the
// short ones that did stand for the short ones that did not.

#include <tarry/record/ledger/thread_ledger.h>
#include <tarry/record/tasks/proc_files.h>

namespace tarry {

class SwitchLog {
 public:
  enum class State : uint8_t { Running, Runnable, Blocked };

  /// `totals` are the scheduler's at `since`.
  SwitchLog(ThreadLedger& ledger, const LedgerRules& rules, State state, Nanoseconds since, const ThreadTimes& totals)
      : ledger_(ledger),
        rules_(rules),
        state_(state),
        state_since_(since),
        seen_at_(since),
        open_{since, since},
        known_(totals) {}

  void change(State state, Nanoseconds time);
  /// A sample shows that its CPU is at work.
  void sampled(Nanoseconds time);
  /// The kernel has stopped its timer for a while, to keep interrupts from taking too much time.
  void throttled() { is_throttled_ = true; }
  /// Records are missing, so nothing is known of the time since its last one.
  void lost_track() { state_ = state_ == State::Running ? State::Runnable : state_; }
  void advance(Nanoseconds time);

  /// Whether a look could find it in a wait whose place is unknown. Every switch up to `horizon` is in the log.
  bool needs_look(Nanoseconds horizon);
  /// Looks are `gap` apart. `time` lies after the last switch in the log.
  void saw_wait(Nanoseconds time, const CapturedStack& stack, Nanoseconds gap) { sighting_ = {time, stack, gap}; }

  bool was_woken() const { return !wakings_.empty(); }
  /// Hands over all up to the last `advance`. `totals` are the scheduler's, if they were read.
  void catch_up(std::optional<ThreadTimes> totals);

 private:
  struct Sighting {
    Nanoseconds time = 0;
    CapturedStack stack;
    Nanoseconds gap = 0;
  };

  void take_sighting(Nanoseconds until);
  void end_slice();

  ThreadLedger& ledger_;
  const LedgerRules& rules_;
  State state_;
  Nanoseconds state_since_;
  /// The last record that showed its CPU at work.
  Nanoseconds seen_at_;
  bool is_throttled_ = false;
  Nanoseconds blocked_at_ = 0;
  Sighting sighting_;
  /// The sighting of the wait that it is in.
  Sighting wait_;
  /// Short stretches are gathered here.
  Slice open_;
  std::vector<Slice> slices_;
  /// For each waking, the index of the slice that ends with it or holds it.
  std::vector<uint32_t> wakings_;
  std::vector<std::pair<CapturedStack, Nanoseconds>> claims_;
  /// How much of the scheduler's totals the slices hold.
  ThreadTimes known_;
};

}  // namespace tarry
