#pragma once

#include <tarry/record/ledger/thread_ledger.h>
#include <tarry/record/link/event_reader.h>
#include <tarry/record/link/queue_reader.h>
#include <tarry/record/tasks/family.h>

namespace tarry {

/// What the timer runtime says of one thread at one moment.
struct TimerEvent {
  /// See `wire::TaskNotice`.
  enum Kind : uint8_t { ThreadStarted, ProgramStarted, Sampled, Ending, Refused, Reaped };

  Kind kind = Sampled;
  Family::Member task;
  Nanoseconds time = 0;
  Nanoseconds cpu_time = 0;
  /// For `Sampled`.
  Tick tick;
  pid_t executed_by = 0;
  std::string name;
};

/// Reads the ticks and notices of the timer runtime.
class TickReader final : EventHandler {
 public:
  /// A `period` that is shorter than the kernel's tick cannot be had. With `wants_only_kernel`, other ticks are
  /// dropped.
  TickReader(RuntimeLink& link, LiveProfile& live, Tasks& tasks, Nanoseconds period, bool wants_only_kernel);

  /// In order of time.
  std::vector<TimerEvent> read();

 private:
  void on_event(LinkedThread& thread, const RuntimeEvent& event) override;
  void on_image_end(const LinkedImage& /*image*/) override {}
  void on_notice(const wire::TaskNotice& notice);

  Profile& profile_;
  EventReader reader_;
  QueueReader<wire::TaskNotices> notices_;
  Nanoseconds tick_ = tick_length();
  Nanoseconds period_;
  bool wants_only_kernel_;
  bool knows_mode_;
  std::vector<TimerEvent> events_;
};

/// Whether a thread's user and kernel time advance by whole ticks, and so tell where each tick fell.
bool counts_time_by_ticks();

/// Why the kernel cannot give the runtime harmless timers; empty if it can.
std::string obstacle_to_timers();

}  // namespace tarry
