#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <queue>

#include <tarry/base/byte_reader.h>
#include <tarry/record/link/program_reader.h>
#include <tarry/record/perf/events.h>
#include <tarry/record/perf/perf_sampler.h>
#include <tarry/record/perf/reader_pace.h>
#include <tarry/record/perf/records.h>
#include <tarry/record/perf/switched_threads.h>
#include <tarry/record/timer/tick_reader.h>
#include <tarry/record/watch/watching_sampler.h>

namespace tarry {
namespace {

using Members = std::vector<Family::Member>;
using State = SwitchLog::State;

class PerfSampler final : public WatchingSampler {
 public:
  PerfSampler(pid_t pid, Members members, PerfEvents events, RuntimeLink* link, const RecordOptions& options,
              LiveProfile& live)
      : WatchingSampler(pid, options, live, events.period, events.samples_kernel ? BlindSpot::None : BlindSpot::Kernel,
                        {}),
        live_(live),
        first_members_(std::move(members)),
        events_(std::move(events)),
        link_(link),
        switched_(tasks_, ledgers_, waits_),
        pace_(events_.period) {
    for (const Counter& counter : events_.counters) profile_.intern(counter.metric);
    if (!events_.why_fewer_counters.empty())
      profile_.report({"no-hardware-counters", Severity::Warning, events_.why_fewer_counters});
    if (link == nullptr) return;
    kernel_ticks_.emplace(*link, live, tasks_, events_.period, true);
    programs_.emplace(*link, tasks_.rows());
  }

  ~PerfSampler() override {
    if (link_ != nullptr) link_->close();
  }

  void start(Nanoseconds started, Nanoseconds keep_from) override {
    WatchingSampler::start(started, keep_from);
    started_ = horizon_ = started;
    pace_.start(keep_from);
    if (options_.pid) take_stock(started);
  }

  void wait(std::span<const int> descriptors) override {
    std::vector<int> watched(descriptors.begin(), descriptors.end());
    for (const std::vector<Ring>* rings : {&events_.task_rings, &events_.sample_rings}) {
      if (has_hung_up_) break;
      for (const Ring& ring : *rings) watched.push_back(ring.descriptor());
    }
    Nanoseconds nap = pace_.nap_at(monotonic_now());
    if (const std::optional<Nanoseconds> round = switched_.next_round()) nap = std::min(nap, time_until(*round));
    if (!ending_.empty() || !undescribed_.empty()) nap = std::min(nap, kMillisecond);
    const bool is_hung_up = (wait_for_descriptors(watched, nap) & POLLHUP) != 0;
    // Events hang up when their last thread is gone, and would then end every wait at once.
    has_hung_up_ |= watched.size() > descriptors.size() && is_hung_up;
  }

 private:
  struct Pending {
    RecordOrigin origin;
    PerfRecord record;
    Ring* ring;
    bool holds_samples;

    bool operator<(const Pending& other) const { return origin.time > other.origin.time; }
  };

  void gather(Nanoseconds now, bool is_last) override {
    for (const pid_t tid : pace_.take_due_threads(now)) {
      if (LiveThread* thread = tasks_.find(tid)) stacks_.look_again(*thread);
    }
    if (kernel_ticks_) std::ranges::move(kernel_ticks_->read(), std::back_inserter(timer_events_));
    read_records(now);
    // After a long absence a ring may have overflowed, and the kernel says so only with its next record.
    is_complete_ = now - std::exchange(horizon_, now) < events_.ring_duration / 2 || is_last;
    switched_.look(now);
    follow_processes();
    if (watch_.look(now, is_last)) watch_.bury();
  }

  void catch_up(bool is_last) override {
    switched_.catch_up(is_complete_ ? std::optional(horizon_) : std::nullopt);
    WatchingSampler::catch_up(is_last);
  }

  /// Merges the rings by time. Whatever a record from before `horizon` depends on, such as the mapping of its code, was
  /// written earlier still and is therefore in view.
  void read_records(Nanoseconds horizon) {
    std::priority_queue<Pending> queue;
    const auto enqueue = [&](Ring& ring, bool holds_samples) {
      if (const std::optional<PerfRecord> record = ring.front()) {
        const RecordOrigin origin = origin_of(*record);
        if (origin.time <= horizon) queue.push({origin, *record, &ring, holds_samples});
      }
    };
    for (std::vector<Ring>* rings : {&events_.task_rings, &events_.sample_rings}) {
      for (Ring& ring : *rings) {
        ring.refresh();
        enqueue(ring, rings == &events_.sample_rings);
      }
    }
    while (!queue.empty()) {
      const Pending next = queue.top();
      queue.pop();
      take_timer_events(next.origin.time);
      handle(next);
      next.ring->pop(next.record);
      enqueue(*next.ring, next.holds_samples);
    }
    take_timer_events(horizon);
  }

  void take_timer_events(Nanoseconds until) {
    for (; !timer_events_.empty() && timer_events_.front().time <= until; timer_events_.pop_front()) {
      const TimerEvent& event = timer_events_.front();
      const LiveThread* thread = tasks_.find(event.task.tid);
      if (event.kind == TimerEvent::Reaped)
        ledgers_.reaped(tasks_.rows().row_for(event.task.pid), event.task.parent, event.cpu_time);
      if (thread != nullptr && event.kind == TimerEvent::Sampled) ledgers_.of(thread->id).add(event.tick);
      if (thread != nullptr && event.kind == TimerEvent::ProgramStarted) {
        switched_.catch_up(*thread, event.time);
        ledgers_.begin_program(thread->id);
      }
    }
  }

  /// What the records do not say of processes.
  void follow_processes() {
    std::erase_if(undescribed_, [&](const auto& each) {
      return !tasks_.has_process(each.first) || tasks_.rows().read_command(each.second);
    });
    // Freeing a large address space takes long, and the events have ended by then.
    std::erase_if(ending_, [&](const auto& each) {
      const std::optional<Nanoseconds> used =
          tasks_.has_process(each.first) ? std::nullopt : cpu_time_of_process(each.first);
      if (used)
        ledgers_.saw_cpu_clock(each.second, *used - std::min(*used, each.first == root_ ? root_cpu_before_ : 0));
      return !used || ThreadFiles(each.first, each.first).state().value_or(ThreadState{.letter = 'Z'}).letter == 'Z';
    });
    if (programs_) programs_->read();
  }

  /// The kernel tells only of what changes, so the state of a running process is read from /proc.
  void take_stock(Nanoseconds now) {
    for (const auto& [pid, tid, parent] : first_members_) {
      const std::optional<ThreadState> state = ThreadFiles(pid, tid).state();
      if (!state || state->letter == 'Z') continue;
      const bool is_new = !tasks_.has_process(pid);
      LiveThread& thread = tasks_.thread(pid, tid, parent);
      tasks_.renamed(thread, state->name);
      switched_.begin_existing(thread, state->letter == 'R' ? State::Runnable : State::Blocked, now);
      if (!is_new) continue;
      older_processes_.insert(thread.process->id);
      tasks_.rows().rename(thread.process->id, state->name);
      tasks_.rows().read_command(thread.process->id);
      tasks_.poll_code(thread, true);
    }
  }

  void handle_sample(const Pending& pending) {
    const RecordOrigin& origin = pending.origin;
    LiveThread& thread = thread_of(origin);
    const uint32_t cpu = pending.ring->cpu();
    const auto counter = events_.counter_of_event.find(origin.event_id);
    if (counter == events_.counter_of_event.end()) switched_.sampled(thread, cpu, origin.time);
    if (origin.time < ledgers_.rules().keep_from || !ledgers_.is_covered(thread.id)) return;
    const uint64_t period = decode_sample(pending.record, snapshot_);
    const CapturedStack stack = stacks_.capture(thread, snapshot_);
    if (counter != events_.counter_of_event.end()) {
      std::vector<uint64_t> weights(1 + counter->second, kNoWeight);
      weights.push_back(period);
      return live_.samples.add({origin.time - started_, thread.id, cpu, stack.stack, 1, stack.quality}, weights);
    }
    ledgers_.of(thread.id).add(Tick{origin.time, cpu, stack, events_.period});
    if (stack.quality == StackQuality::InferredDeep || stack.quality == StackQuality::CutDeep)
      pace_.saw_deep_stack(cpu, thread.tid, origin.time);
  }

  void handle(const Pending& pending) {
    const auto& [origin, record, ring, holds_samples] = pending;
    // A thread that its parent has already reaped has no id left.
    if (origin.tid <= 0 && record.header.type != PERF_RECORD_LOST) return;
    const uint32_t cpu = ring->cpu();
    ByteReader body(record.body);
    switch (record.header.type) {
      case PERF_RECORD_SAMPLE:
        return handle_sample(pending);
      case PERF_RECORD_SWITCH:
        return switched_.change(thread_of(origin), state_after_switch(record.header.misc), cpu, origin.time);
      case PERF_RECORD_MMAP2: {
        LiveProcess& process = *thread_of(origin).process;
        return process.code.map(tasks_.modules().region_for(decode_mapping(record), process.id));
      }
      case PERF_RECORD_COMM:
        return handle_name(pending);
      case PERF_RECORD_FORK: {
        const auto task = body.read<TaskRecord>();
        if (const LiveThread* stale = tasks_.find(task.tid)) end_thread(*stale, origin.time);
        return switched_.change(tasks_.forked(task.parent_pid, task.parent_tid, task.pid, task.tid), State::Runnable,
                                kUnknownCpu, origin.time);
      }
      case PERF_RECORD_EXIT:
        return handle_exit(origin);
      case PERF_RECORD_LOST:
        body.skip(sizeof(uint64_t));
        (holds_samples ? profile_.status.lost_samples : profile_.status.lost_events) += body.u64();
        if (holds_samples) switched_.lost_track(cpu);
        return;
      case PERF_RECORD_THROTTLE:
        return switched_.throttled(cpu);
      default:
        return;
    }
  }

  static State state_after_switch(uint16_t flags) {
    if ((flags & PERF_RECORD_MISC_SWITCH_OUT) == 0) return State::Running;
    return (flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0 ? State::Runnable : State::Blocked;
  }

  void handle_name(const Pending& pending) {
    ByteReader body(pending.record.body);
    const auto pid = body.read<pid_t>();
    const auto tid = body.read<pid_t>();
    if ((pending.record.header.misc & PERF_RECORD_MISC_COMM_EXEC) == 0)
      return tasks_.renamed(tasks_.thread(pid, tid), body.c_string());
    const bool is_first_seen = !tasks_.has_process(pid);
    LiveThread& thread = thread_of(pending.origin);
    const std::string_view name = body.c_string();
    if (is_first_seen) switched_.begin_existing(thread, State::Running, pending.origin.time);
    switched_.change(thread, State::Running, pending.ring->cpu(), pending.origin.time);
    tasks_.executed(thread, name);
    tasks_.rows().rename(thread.process->id, name);
    undescribed_[pid] = thread.process->id;
  }

  void handle_exit(const RecordOrigin& origin) {
    LiveThread* thread = tasks_.find(origin.tid);
    if (thread == nullptr) return;
    const ProcessId process = thread->process->id;
    if (tasks_.only_thread_of(origin.pid) == thread && origin.tid == origin.pid) {
      // The kernel also ends the events of a process that gains privileges.
      const std::optional<ThreadState> state = ThreadFiles(origin.pid, origin.tid).state();
      if (state && !state->is_exiting &&
          lineage_of(origin.pid).value_or(Lineage()).parent == static_cast<pid_t>(profile_.processes[process].parent)) {
        switched_.ended(*thread, origin.time);
        return watch_.take_over(*thread, origin.time);
      }
    }
    end_thread(*thread, origin.time);
    if (!tasks_.has_process(origin.pid) && !older_processes_.contains(process)) ending_[origin.pid] = process;
  }

  void end_thread(const LiveThread& thread, Nanoseconds time) {
    if (watch_.find(thread.tid) != nullptr) return;
    switched_.ended(thread, time);
    ledgers_.close(thread.id);
    tasks_.ended(thread.tid);
  }

  LiveThread& thread_of(const RecordOrigin& origin) {
    if (LiveThread* known = tasks_.find(origin.tid)) return *known;
    if (const LiveThread* caller = origin.tid == origin.pid ? tasks_.only_thread_of(origin.pid) : nullptr)
      tasks_.become_first(caller->tid);
    // Only the processes that tarry launches have no record of their fork.
    return tasks_.thread(origin.pid, origin.tid, options_.pid ? 0 : (options_.has_launcher() ? root_ : getpid()));
  }

  LiveProfile& live_;
  Members first_members_;
  PerfEvents events_;
  RuntimeLink* link_;
  std::optional<TickReader> kernel_ticks_;
  std::optional<ProgramReader> programs_;
  /// They wait here for the records that came before them.
  std::deque<TimerEvent> timer_events_;
  SwitchedThreads switched_;
  ReaderPace pace_;
  ThreadSnapshot snapshot_;
  /// Processes whose arguments are not in place yet, and those that are giving back their memory.
  std::map<pid_t, ProcessId> undescribed_;
  std::map<pid_t, ProcessId> ending_;
  /// Their CPU clocks hold time from before the recording.
  std::set<ProcessId> older_processes_;
  Nanoseconds root_cpu_before_ = cpu_time_of_process(root_).value_or(0);
  Nanoseconds started_ = 0;
  /// Every record up to here has been handled, and if `is_complete_` none was dropped unannounced.
  Nanoseconds horizon_ = 0;
  bool is_complete_ = true;
  bool has_hung_up_ = false;
};

}  // namespace

std::unique_ptr<Sampler> make_perf_sampler(pid_t pid, RuntimeLink* link, const RecordOptions& options,
                                           LiveProfile& live) {
  const Members members = options.pid ? Family(pid).look(monotonic_now()) : Members{{pid, pid}};
  return std::make_unique<PerfSampler>(pid, members, open_perf_events(members, options), link, options, live);
}

}  // namespace tarry
