#pragma once

#include <map>

#include <tarry/record/ledger/process_totals.h>
#include <tarry/record/ledger/thread_ledger.h>
#include <tarry/record/live_profile.h>
#include <tarry/record/options.h>

namespace tarry {

/// The ledgers of all living threads. It puts what they settle into the profile.
class Ledgers {
 public:
  Ledgers(const RecordOptions& options, LiveProfile& live, Nanoseconds tick_period, BlindSpot blind_spot);

  const LedgerRules& rules() const { return rules_; }
  void start(Nanoseconds started, Nanoseconds keep_from);
  void keep_from(Nanoseconds time) { rules_.keep_from = time; }
  bool is_covered(ThreadId thread) const;

  /// The reference holds until `close`.
  ThreadLedger& of(ThreadId thread);

  /// Whether it is time to bring every ledger up to date and call `settle_all`.
  bool is_due(Nanoseconds now) const { return now >= next_settling_; }
  void settle_all(bool is_last);
  void settle(ThreadId thread);
  /// See `ThreadLedger::begin_program`.
  void begin_program(ThreadId thread);
  /// The thread has ended.
  void close(ThreadId thread);

  /// Somebody has waited for the process: the recorder, if `parent` is zero.
  void reaped(ProcessId process, pid_t parent, Nanoseconds total);
  void saw_cpu_clock(ProcessId process, Nanoseconds time) { totals_[process].own_total = time; }

  /// Charges what the kernel's totals show to be missing, and reports what was not seen.
  void finish();

 private:
  void enter(ThreadId thread);
  void enter_missing(ThreadId thread, Nanoseconds start, Nanoseconds amount, Unseen reason);
  void report_unseen(Unseen reason, const char* explanation);

  const RecordOptions& options_;
  LiveProfile& live_;
  LedgerRules rules_;
  Nanoseconds started_ = 0;
  Nanoseconds next_settling_ = 0;
  std::map<ThreadId, ThreadLedger> ledgers_;
  ProcessTotals totals_;
  std::vector<LedgerEntry> entries_;
  std::array<Nanoseconds, kUnseenCount> unseen_{};
};

}  // namespace tarry
