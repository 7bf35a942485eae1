// A stop that is sent from another CPU sets a flag at once, and its interrupt follows microseconds later. A thread that
// makes a system call meanwhile stops there, so calls would get nearly all the samples. The recorder therefore sleeps
// on the thread's own CPU. Its timer then takes that CPU from the thread wherever it is, and the stop finds it there.

#include <sched.h>

#include <thread>

#include <tarry/record/stop/exec_watchdog.h>
#include <tarry/record/stop/stop_sampler.h>
#include <tarry/record/stop/thread_stop.h>
#include <tarry/record/tasks/remote_memory.h>
#include <tarry/record/watch/watching_sampler.h>

namespace tarry {
namespace {

constexpr size_t kStoppedStackCopy = 256U << 10U;
constexpr uint32_t kHighestStopRate = 5'000;
constexpr Nanoseconds kShortestStopNap = 50 * kMicrosecond;
constexpr Nanoseconds kLongestStopNap = 20 * kMillisecond;
/// A CPU is visited for this long after a thread was seen on it, and a thread is tried for as long after it ran.
constexpr Nanoseconds kInterest = 50 * kMillisecond;
constexpr Nanoseconds kLastStopPatience = 3 * kSecond;

Nanoseconds stop_period(const RecordOptions& options) { return kSecond / std::min(options.rate, kHighestStopRate); }

class StopSampler final : public WatchingSampler {
 public:
  StopSampler(pid_t pid, const RecordOptions& options, LiveProfile& live)
      : WatchingSampler(pid, options, live, stop_period(options), BlindSpot::None,
                        {.is_sampled = true, .looks_often = true}) {
    sched_getaffinity(0, sizeof allowed_cpus_, &allowed_cpus_);
  }

  /// A thread that was asked to stop does so when it next gets a CPU, and only this thread can let it go.
  ~StopSampler() override {
    sched_setaffinity(0, sizeof allowed_cpus_, &allowed_cpus_);
    await_stops(kLastStopPatience);
  }

  void start(Nanoseconds started, Nanoseconds keep_from) override {
    WatchingSampler::start(started, keep_from);
    watch_.watch_all(root_, options_, started);
  }

  void wait(std::span<const int> descriptors) override {
    move_to_next_cpu();
    const Nanoseconds gap = ledgers_.rules().tick_period / std::max<size_t>(cpus_.size(), 1);
    if (const Nanoseconds now = monotonic_now(); now >= next_visit_)
      next_visit_ = std::max(next_visit_ + gap / 2 + jitter_() % gap, now + kShortestStopNap);
    wait_for_descriptors(descriptors,
                         std::min(time_until(next_visit_), awaited_.empty() ? kLongestStopNap : kMillisecond));
  }

 private:
  void gather(Nanoseconds now, bool is_last) override {
    if (now >= next_visit_ && now >= ledgers_.rules().keep_from && !is_last) request_stops(now);
    await_stops(kMillisecond);
    if (watch_.look(monotonic_now(), is_last)) watch_.bury();
  }

  void move_to_next_cpu() {
    const Nanoseconds now = monotonic_now();
    std::erase_if(cpus_, [&](const auto& cpu) { return now > cpu.second + kInterest; });
    if (cpus_.empty() || now < next_visit_) return;
    const auto next = cpus_.upper_bound(cpu_);
    cpu_ = (next != cpus_.end() ? next : cpus_.begin())->first;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu_, &only);
    is_pinned_ = sched_setaffinity(0, sizeof only, &only) == 0;
  }

  void request_stops(Nanoseconds now) {
    for (auto& [tid, watched] : watch_.threads()) {
      if (!watched.log || watched.is_held || now > watched.active_at + kInterest ||
          !ledgers_.is_covered(watched.thread->id))
        continue;
      const std::optional<ThreadState> state = watched.files.state();
      if (!state) continue;
      cpus_[state->cpu] = now;
      if (state->letter != 'R' || (is_pinned_ && state->cpu != cpu_)) continue;
      // One that has not run since its last sample only waits for a CPU.
      if (const auto times = watched.files.times(); !times || times->running < watched.sampled_at + kShortestStopNap)
        continue;
      watchdog_.turn_to(watched.thread->process->pid);
      watched.is_held = ledgers_.of(watched.thread->id).is_sampled = request_stop(tid);
      if (watched.is_held) awaited_.emplace_back(tid, state->cpu);
    }
    watchdog_.turn_to(0);
  }

  void await_stops(Nanoseconds patience) {
    for (const Nanoseconds began = monotonic_now(); !awaited_.empty();) {
      const Nanoseconds waited = monotonic_now() - began;
      if (waited > patience) return;
      std::this_thread::sleep_for(std::chrono::nanoseconds(std::max(waited / 4, 10 * kMicrosecond)));
      std::erase_if(awaited_, [&](const auto& each) { return take_stop(each.first, each.second, began); });
    }
  }

  /// False if the thread has yet to stop.
  bool take_stop(pid_t tid, uint32_t cpu, Nanoseconds since) {
    ThreadWatch::Watched* watched = watch_.find(tid);
    ThreadSnapshot snapshot;
    std::optional<ThreadTimes> times;
    // The thread goes on at the end of this block, before the slower work on the copy.
    if (const ThreadStop stop(tid); stop && watched != nullptr) {
      snapshot = stop.snapshot();
      times = watched->files.times();
      const uint64_t top = snapshot.registers ? (*snapshot.registers)[kHostCpu.cpu.stack_pointer] : 0;
      snapshot.stack = read_live_stack(tid, top, stack_copy_).bytes;
    } else if (watched != nullptr && watched->files.state().value_or(ThreadState{.letter = 'Z'}).letter != 'Z') {
      return false;
    }
    if (watched == nullptr) return true;
    watched->is_held = false;
    if (!times || !snapshot.registers || !watched->log) return true;
    LiveThread& thread = *watched->thread;
    watched->sampled_at = times->running;
    watched->log->excuse(monotonic_now() - since);
    watched->log->saw_active(snapshot.time, *times);
    tasks_.poll_code(thread, thread.process->code.find(snapshot.registers->pc) == nullptr);
    ledgers_.of(thread.id).add(
        Tick{snapshot.time, cpu, stacks_.capture(thread, snapshot), ledgers_.rules().tick_period});
    return true;
  }

  cpu_set_t allowed_cpus_{};
  /// When a thread was last seen on each.
  std::map<uint32_t, Nanoseconds> cpus_;
  uint32_t cpu_ = 0;
  /// Where the recorder may not run on a CPU, it stops that one's threads from afar.
  bool is_pinned_ = true;
  Nanoseconds next_visit_ = 0;
  /// Threads that were asked to stop, and their CPUs.
  std::vector<std::pair<pid_t, uint32_t>> awaited_;
  std::minstd_rand jitter_;
  ExecWatchdog watchdog_;
  std::vector<uint8_t> stack_copy_ = std::vector<uint8_t>(kStoppedStackCopy);
};

}  // namespace

std::unique_ptr<Sampler> make_stop_sampler(pid_t pid, const RecordOptions& options, LiveProfile& live) {
  return std::make_unique<StopSampler>(pid, options, live);
}

}  // namespace tarry
