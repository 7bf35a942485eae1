#pragma once

// Turns looks at a thread into the slices of its ledger.
//
// The scheduler's totals are exact while a thread is blocked, and lag while it is not. So the log waits from one
// sighting of a wait to the next, and then knows exactly how long the thread was blocked in between. That time belongs
// first to the two waits, each of which went on beyond its sighting. If the thread had a CPU more than once, there may
// have been other waits, and the two only make a claim.

#include <tarry/record/ledger/thread_ledger.h>
#include <tarry/record/tasks/proc_files.h>

namespace tarry {

class LookLog {
 public:
  /// The thread's life counts from `since`, when its totals were `times`.
  LookLog(ThreadLedger& ledger, bool counts_waits, Nanoseconds since, const ThreadTimes& times)
      : ledger_(ledger), counts_waits_(counts_waits), since_(since), charged_(times), latest_(times) {}

  /// It was running or ready to. Totals that are lower than earlier ones are ignored.
  void saw_active(Nanoseconds time, const ThreadTimes& times);
  void saw_blocked(Nanoseconds time, const ThreadTimes& times, const CapturedStack& wait);
  /// Whether the thread is still in the wait where it was last seen. If so, that is noted.
  bool saw_no_change(Nanoseconds time, const ThreadTimes& times);
  /// The recorder kept it from running for this long.
  void excuse(Nanoseconds time) { held_ += time; }

  /// Hands over what is known. With `is_last`, what is not yet certain too.
  void catch_up(bool is_last);
  /// It was found to be gone at `time`.
  void ended(Nanoseconds time);

 private:
  void note_totals(const ThreadTimes& times);
  /// `next_wait` is empty if the thread is not blocked at `end`.
  void close(Nanoseconds end, const CapturedStack& next_wait, Nanoseconds lag = 0);

  ThreadLedger& ledger_;
  bool counts_waits_;
  /// The ledger has everything up to this time, and these totals.
  Nanoseconds since_;
  ThreadTimes charged_;
  ThreadTimes latest_;
  Nanoseconds held_ = 0;
  /// The wait that it was in at `since_`, if any, and the last look that found it unchanged.
  CapturedStack wait_;
  Nanoseconds idle_until_ = 0;
  /// Looks since then that found it active; zero if none did.
  Nanoseconds first_active_ = 0;
  Nanoseconds last_active_ = 0;
};

}  // namespace tarry
