#pragma once

#include <set>
#include <unordered_map>

#include <tarry/record/ledger/ledgers.h>
#include <tarry/record/perf/switch_log.h>
#include <tarry/record/watch/look_pace.h>
#include <tarry/record/watch/wait_reader.h>

namespace tarry {

/// The threads whose context switches perf events tell of. For wall time it also reads where they wait, once a wait.
class SwitchedThreads {
 public:
  using State = SwitchLog::State;

  SwitchedThreads(Tasks& tasks, Ledgers& ledgers, WaitReader& waits)
      : tasks_(tasks), ledgers_(ledgers), waits_(waits), pace_(ledgers.rules().look_period) {}

  /// For a thread that was there before its events were.
  void begin_existing(const LiveThread& thread, State state, Nanoseconds time);
  /// A thread that is new begins here.
  void change(const LiveThread& thread, State state, uint32_t cpu, Nanoseconds time);
  void sampled(const LiveThread& thread, uint32_t cpu, Nanoseconds time);
  void throttled(uint32_t cpu);
  void lost_track(uint32_t cpu);
  /// Its ledger has all its time after this, and is left open.
  void ended(const LiveThread& thread, Nanoseconds time);

  /// Nothing unless waits are counted.
  std::optional<Nanoseconds> next_round() const;
  /// Every switch up to `horizon` has been told.
  void look(Nanoseconds horizon);
  /// Gives the ledgers all time up to `time`, if there is one, or else up to each thread's last switch.
  void catch_up(std::optional<Nanoseconds> time);
  void catch_up(const LiveThread& thread, Nanoseconds time);

 private:
  struct Switched {
    SwitchLog log;
    pid_t pid;
    pid_t tid;
    ThreadFiles files;
  };

  Switched& find_or_begin(const LiveThread& thread, Nanoseconds time, State state = State::Runnable,
                          const ThreadTimes& totals = {});
  static void hand_over(Switched& switched);

  Tasks& tasks_;
  Ledgers& ledgers_;
  WaitReader& waits_;
  LookPace pace_;
  Nanoseconds gap_ = 0;
  /// By the id of their row.
  std::unordered_map<uint32_t, Switched> threads_;
  std::unordered_map<uint32_t, uint32_t> running_on_cpu_;
  /// Those that may need a look.
  std::set<uint32_t> restless_;
};

}  // namespace tarry
