#include <fmt/core.h>

#include <tarry/record/link/program_reader.h>
#include <tarry/record/timer/tick_reader.h>
#include <tarry/record/timer/timer_sampler.h>
#include <tarry/record/watch/watching_sampler.h>

namespace tarry {
namespace {

constexpr Nanoseconds kLongestTimerNap = 10 * kMillisecond;

Nanoseconds timer_period(const RecordOptions& options) { return std::max(kSecond / options.rate, tick_length()); }

class TimerSampler final : public WatchingSampler {
 public:
  TimerSampler(pid_t pid, RuntimeLink& link, const RecordOptions& options, LiveProfile& live)
      : WatchingSampler(pid, options, live, timer_period(options), BlindSpot::BetweenTicks, {}),
        link_(link),
        ticks_(link, live, tasks_, timer_period(options), false),
        programs_(link, tasks_.rows()) {
    const auto rate = static_cast<uint32_t>((kSecond + timer_period(options) / 2) / timer_period(options));
    profile_.run.requested_rate = rate;
    if (options.rate > rate && options.rate != RecordOptions().rate) {
      profile_.report({"low-rate", Severity::Note,
                       fmt::format("The timer sampler cannot go faster than the kernel's tick, which is {} Hz here. "
                                   "Perf events can: `tarry doctor` says how to allow them.",
                                   rate)});
    }
  }

  ~TimerSampler() override { link_.close(); }

  void start(Nanoseconds started, Nanoseconds keep_from) override {
    WatchingSampler::start(started, keep_from);
    watch_.watch_all(root_, options_, started);
  }

  void wait(std::span<const int> descriptors) override {
    wait_for_descriptors(descriptors, std::min(time_until(watch_.next_round()), kLongestTimerNap));
  }

  void finish() override {
    WatchingSampler::finish();
    if (!has_started_) profile_.report({"not-followed", Severity::Warning, kRuntimeDidNotStart});
  }

 private:
  void gather(Nanoseconds /*now*/, bool is_last) override {
    read_runtime();
    if (!watch_.look(monotonic_now(), is_last)) return;
    read_runtime();  // A thread's last events may have come since.
    watch_.bury();
  }

  void read_runtime() {
    const std::vector<ProgramReader::News> notices = programs_.read();
    for (const TimerEvent& event : ticks_.read()) on_event(event);
    for (const ProgramReader::News& news : notices) {
      if (!news.obstacle.empty()) note_unsampled(news);
    }
  }

  void note_unsampled(const ProgramReader::News& news) {
    profile_.report(
        {"not-followed", Severity::Warning,
         fmt::format("A process has its CPU time, but no stacks: {} {}", base_name(news.path), news.obstacle)});
    // One that has come and gone unseen still needs a thread, for the time that its parent tells of.
    ThreadWatch::Watched* watched = news.process ? watch_.find(news.pid) : nullptr;
    if (news.process && watched == nullptr)
      watched = &watch_.add({news.pid, news.pid, news.parent}, monotonic_now(), 0);
    if (watched == nullptr) return;
    tasks_.renamed(*watched->thread, process_name_for(news.path));
    if (!watched->log) return;
    watched->log->catch_up(true);
    ledgers_.settle(watched->thread->id);
    ledgers_.of(watched->thread->id).is_sampled = false;
    watch_.look_soon(*watched);
  }

  void begin_thread(const TimerEvent& event) {
    const bool is_new_program = event.kind == TimerEvent::ProgramStarted;
    ThreadWatch::Watched& watched =
        is_new_program && event.executed_by != event.task.tid
            ? watch_.become_first(event.task.tid, event.executed_by, event.time, event.cpu_time)
            : watch_.add(event.task, event.time, event.cpu_time);
    LiveThread& thread = *watched.thread;
    watched.is_announced = true;
    watched.log->saw_active(event.time, {event.cpu_time});
    if (is_new_program) {
      tasks_.executed(thread, event.name);
      watched.log->catch_up(true);
      ledgers_.begin_program(thread.id);
    } else if (watched.named_at == 0) {
      tasks_.renamed(thread, event.name);
    }
    ledgers_.of(thread.id).is_sampled = has_started_ = true;
  }

  void on_event(const TimerEvent& event) {
    if (event.kind == TimerEvent::ThreadStarted || event.kind == TimerEvent::ProgramStarted) return begin_thread(event);
    if (event.kind == TimerEvent::Reaped)
      return ledgers_.reaped(tasks_.rows().row_for(event.task.pid, event.task.parent), event.task.parent,
                             event.cpu_time);
    ThreadWatch::Watched* watched = watch_.find(event.task.tid);
    if (watched == nullptr || !watched->log) return;
    watched->log->saw_active(event.time, {event.cpu_time});
    if (event.kind == TimerEvent::Sampled) ledgers_.of(watched->thread->id).add(event.tick);
    if (event.kind == TimerEvent::Refused) ledgers_.of(watched->thread->id).is_sampled = false;
    if (event.kind == TimerEvent::Ending && !event.name.empty()) tasks_.renamed(*watched->thread, event.name);
    if (event.kind == TimerEvent::Ending || ledgers_.rules().counts_waits) watch_.look_soon(*watched);
  }

  RuntimeLink& link_;
  TickReader ticks_;
  ProgramReader programs_;
  bool has_started_ = false;
};

}  // namespace

std::unique_ptr<Sampler> make_timer_sampler(pid_t pid, RuntimeLink& link, const RecordOptions& options,
                                            LiveProfile& live) {
  return std::make_unique<TimerSampler>(pid, link, options, live);
}

}  // namespace tarry
