#pragma once

#include <tarry/record/sampler.h>
#include <tarry/record/tasks/host_cpu.h>
#include <tarry/record/tasks/prompt_waking.h>
#include <tarry/record/watch/thread_watch.h>

namespace tarry {

/// What the samplers of time have in common: ledgers for the threads, and a watch on those that nothing else tells of.
class WatchingSampler : public Sampler {
 public:
  void start(Nanoseconds started, Nanoseconds keep_from) override {
    ledgers_.start(started, keep_from);
    ask_to_wake_promptly();
  }

  void collect() final {
    const Nanoseconds now = monotonic_now();
    gather(now, false);
    if (ledgers_.is_due(now)) settle(false);
  }

  void pause() final {
    gather(monotonic_now(), true);
    settle(true);
    ledgers_.keep_from(std::numeric_limits<Nanoseconds>::max());
  }

  void resume(Nanoseconds keep_from) final { ledgers_.keep_from(keep_from); }
  void reaped(int pid, Nanoseconds cpu_time) final { ledgers_.reaped(tasks_.rows().row_for(pid), 0, cpu_time); }
  void finish() override { ledgers_.finish(); }

 protected:
  WatchingSampler(pid_t pid, const RecordOptions& options, LiveProfile& live, Nanoseconds period, BlindSpot blind_spot,
                  ThreadWatch::Options watching)
      : root_(pid),
        options_(options),
        profile_(live.profile),
        tasks_(live, options, pid),
        stacks_(live.profile, kHostCpu.cpu),
        ledgers_(options, live, period, blind_spot),
        waits_(live.profile, tasks_, stacks_),
        watch_(tasks_, ledgers_, waits_, watching) {}

  /// Takes in what has happened. With `is_last`, no thread is left for later.
  virtual void gather(Nanoseconds now, bool is_last) = 0;
  /// Gives the ledgers the time that is still held back.
  virtual void catch_up(bool is_last) { watch_.catch_up(is_last); }

  pid_t root_;
  const RecordOptions& options_;
  Profile& profile_;
  Tasks tasks_;
  StackCapture stacks_;
  Ledgers ledgers_;
  WaitReader waits_;
  ThreadWatch watch_;

 private:
  void settle(bool is_last) {
    catch_up(is_last);
    ledgers_.settle_all(is_last);
  }
};

/// Returns after `nap`, which is less than a second, or when a descriptor is readable. Gives what happened to the last.
short wait_for_descriptors(std::span<const int> descriptors, Nanoseconds nap);

inline Nanoseconds time_until(Nanoseconds moment) { return moment - std::min(moment, monotonic_now()); }

}  // namespace tarry
