#pragma once

// Follows threads through /proc alone, which they cannot notice: finds them, keeps their ledgers up to date with the
// scheduler's totals, and for wall time reads where they wait.
//
// A thread is living, then ended, then gone. An ended one can linger in /proc, and is remembered until it is gone, so
// that it is not found again. Its ledger is closed by `bury`, once the sampler has handed in its last ticks.

#include <tarry/record/ledger/ledgers.h>
#include <tarry/record/tasks/family.h>
#include <tarry/record/watch/look_log.h>
#include <tarry/record/watch/look_pace.h>
#include <tarry/record/watch/wait_reader.h>

namespace tarry {

class ThreadWatch {
 public:
  struct Watched {
    enum Life : uint8_t { Living, Ended, Gone };

    LiveThread* thread;
    ThreadFiles files;
    /// Empty once its ledger is closed.
    std::optional<LookLog> log;
    Life life = Living;
    ThreadTimes times;
    Nanoseconds found_at = 0;
    Nanoseconds read_at = 0;
    /// When its totals last changed, or it ended.
    Nanoseconds active_at = 0;
    Nanoseconds named_at = 0;
    Nanoseconds next_look = 0;
    /// Of the program that it ran when it was named.
    uint64_t image = 0;
    /// The runtime has told of a new program, so the next change of `image` is no news.
    bool is_announced = false;
    /// The sampler is stopping it, so it is not to be looked at.
    bool is_held = false;
    /// Its running time at its last stop.
    Nanoseconds sampled_at = 0;
  };

  struct Options {
    /// Whether a thread gets ticks before the sampler says so.
    bool is_sampled = false;
    /// Looks come at every period even without waits to count.
    bool looks_often = false;
  };

  ThreadWatch(Tasks& tasks, Ledgers& ledgers, WaitReader& waits, Options options)
      : tasks_(tasks), ledgers_(ledgers), waits_(waits), options_(options), pace_(ledgers.rules().look_period) {}

  /// Watches the recording's process and all that descend from it. What they did before `now` does not count.
  void watch_all(pid_t root, const RecordOptions& options, Nanoseconds now);
  /// Takes over a process's only thread, which has a ledger already, and watches what descends from it.
  void take_over(LiveThread& thread, Nanoseconds since);

  /// Adds the thread if it is new. It had run for `running` at `time`.
  Watched& add(const Family::Member& member, Nanoseconds time, Nanoseconds running);
  Watched* find(pid_t tid);
  /// The thread `caller` has become the first and only one of process `pid`. It had run for `running` at `time`.
  Watched& become_first(pid_t pid, pid_t caller, Nanoseconds time, Nanoseconds running);
  std::map<pid_t, Watched>& threads() { return threads_; }

  void look_soon(Watched& watched) { earliest_look_ = watched.next_look = 0; }
  Nanoseconds next_round() const;
  /// Finds new threads, and looks at those that are due, or at all. True if some are to be buried.
  bool look(Nanoseconds now, bool at_all = false);
  void bury();
  /// Before the ledgers are settled.
  void catch_up(bool is_last);

 private:
  /// How long the CPU clock of a process has stood still.
  struct Stillness {
    std::optional<Nanoseconds> cpu_time;
    Nanoseconds since = 0;
    Nanoseconds checked_at = 0;
  };

  bool looks_often() const { return options_.looks_often || ledgers_.rules().counts_waits; }
  Watched& begin(const Family::Member& member, Nanoseconds since, const ThreadTimes& times);
  void discover(Nanoseconds now);
  /// Since its totals were read. In a quiet crowd, one reading of the process's clock answers for all its threads.
  bool cannot_have_run(const Watched& watched, Nanoseconds now);
  /// True if it has been active.
  bool look_at(Watched& watched, Nanoseconds now);
  void rest(Watched& watched, Nanoseconds now) const;
  /// Reads its name, and notices an exec or its end.
  void read_state(Watched& watched, Nanoseconds now);
  void note_end(Watched& watched, Watched::Life life, Nanoseconds now);
  void close(Watched& watched);

  Tasks& tasks_;
  Ledgers& ledgers_;
  WaitReader& waits_;
  Options options_;
  LookPace pace_;
  Family family_;
  /// tarry's own process that starts each run, if there are several.
  pid_t launcher_ = 0;
  Nanoseconds started_ = 0;
  Nanoseconds next_discovery_ = 0;
  Nanoseconds alert_until_ = 0;
  Nanoseconds earliest_look_ = 0;
  std::map<pid_t, Watched> threads_;
  std::map<pid_t, Stillness> stillness_;
  bool was_active_ = false;
  /// Processes of which a thread has ended in this round.
  std::set<pid_t> shrunk_;
};

}  // namespace tarry
