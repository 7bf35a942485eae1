#include <tarry/record/perf/switched_threads.h>

namespace tarry {

SwitchedThreads::Switched& SwitchedThreads::find_or_begin(const LiveThread& thread, Nanoseconds time, State state,
                                                          const ThreadTimes& totals) {
  const pid_t pid = thread.process->pid;
  auto found = threads_.find(thread.id.value);
  if (found == threads_.end()) {
    const SwitchLog log(ledgers_.of(thread.id), ledgers_.rules(), state, time, totals);
    found = threads_.emplace(thread.id.value, Switched{log, pid, thread.tid, {pid, thread.tid}}).first;
  }
  Switched& switched = found->second;
  if (std::exchange(switched.tid, thread.tid) != thread.tid) switched.files = {pid, thread.tid};
  return switched;
}

void SwitchedThreads::begin_existing(const LiveThread& thread, State state, Nanoseconds time) {
  find_or_begin(thread, time, state, ThreadFiles(thread.process->pid, thread.tid).times().value_or(ThreadTimes()));
  if (ledgers_.rules().counts_waits) restless_.insert(thread.id.value);
}

void SwitchedThreads::change(const LiveThread& thread, State state, uint32_t cpu, Nanoseconds time) {
  find_or_begin(thread, time).log.change(state, time);
  if (cpu != kUnknownCpu) running_on_cpu_[cpu] = state == State::Running ? thread.id.value : 0;
  if (state == State::Blocked && ledgers_.rules().counts_waits) restless_.insert(thread.id.value);
}

void SwitchedThreads::sampled(const LiveThread& thread, uint32_t cpu, Nanoseconds time) {
  find_or_begin(thread, time).log.sampled(time);
  running_on_cpu_[cpu] = thread.id.value;
}

void SwitchedThreads::throttled(uint32_t cpu) {
  if (const auto found = threads_.find(running_on_cpu_[cpu]); found != threads_.end()) found->second.log.throttled();
}

void SwitchedThreads::lost_track(uint32_t cpu) {
  if (const auto found = threads_.find(running_on_cpu_[cpu]); found != threads_.end()) found->second.log.lost_track();
}

void SwitchedThreads::ended(const LiveThread& thread, Nanoseconds time) {
  catch_up(thread, time);
  threads_.erase(thread.id.value);
  restless_.erase(thread.id.value);
}

std::optional<Nanoseconds> SwitchedThreads::next_round() const {
  return ledgers_.rules().counts_waits ? std::optional(pace_.next_round()) : std::nullopt;
}

void SwitchedThreads::look(Nanoseconds horizon) {
  const Nanoseconds now = monotonic_now();
  if (!ledgers_.rules().counts_waits || now < pace_.next_round()) return;
  for (auto each = restless_.begin(); each != restless_.end();) {
    Switched& switched = threads_.at(*each);
    const LiveThread* thread = tasks_.find(switched.tid);
    if (thread == nullptr || !switched.log.needs_look(horizon)) {
      each = restless_.erase(each);
      continue;
    }
    if (const std::optional<ThreadTimes> times = switched.files.times()) {
      const WaitReader::Sighting sighting = waits_.read(*thread, switched.files, *times, false);
      if (sighting.state == WaitReader::Sighting::Blocked) switched.log.saw_wait(sighting.time, sighting.wait, gap_);
    }
    ++each;
  }
  gap_ = pace_.end_round(now, !restless_.empty());
}

void SwitchedThreads::hand_over(Switched& switched) {
  switched.log.catch_up(switched.log.was_woken() ? switched.files.times() : std::nullopt);
}

void SwitchedThreads::catch_up(const LiveThread& thread, Nanoseconds time) {
  Switched& switched = find_or_begin(thread, time);
  switched.log.advance(time);
  hand_over(switched);
}

void SwitchedThreads::catch_up(std::optional<Nanoseconds> time) {
  for (auto& [id, switched] : threads_) {
    if (time) switched.log.advance(*time);
    hand_over(switched);
  }
}

}  // namespace tarry
