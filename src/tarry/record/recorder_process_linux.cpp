#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <future>

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/record/choose_sampler.h>
#include <tarry/record/notices.h>
#include <tarry/record/process/program.h>
#include <tarry/record/process/running_process.h>
#include <tarry/record/process/signals.h>
#include <tarry/record/recorder_process.h>
#include <tarry/record/tasks/proc_files.h>

namespace tarry {
namespace {

constexpr Nanoseconds kProgressInterval = 100 * kMillisecond;
/// How long a program may take to obey Ctrl-C before it gets SIGTERM, and to end before it gets SIGKILL.
constexpr Nanoseconds kTerminateAfter = 2 * kSecond;
constexpr Nanoseconds kKillAfter = 5 * kSecond;

std::string system_name() {
  utsname system{};
  uname(&system);
  return fmt::format("{} {} {}", system.sysname, system.release, system.machine);
}

/// The program is forked by now, so it inherits none of this.
void detach_from_program() {
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // Orphans come here, so that none escapes when the program is ended.
  struct sigaction only_endings{};
  only_endings.sa_flags = SA_NOCLDSTOP;  // Each stop for a sample would otherwise wake the recorder again.
  sigaction(SIGCHLD, &only_endings, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // These two become errors of the write.
  std::signal(SIGPIPE, SIG_IGN);
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // If memory runs out, the recorder goes before the program.
  survive_truncated_files();
  allow_many_open_files();
}

std::unique_ptr<Target> make_target(const RecordOptions& options, const RuntimeLink* link,
                                    const sigset_t& program_mask) {
  if (options.pid) return std::make_unique<RunningProcess>(*options.pid, options.keeps_arguments);
  Launch launch{options.command, options.environment, {}, program_mask, options.has_launcher() ? options.repeat : 0};
  if (link != nullptr) launch.last_settings = link->last_settings(options.environment);
  return std::make_unique<Program>(launch, options.follows_daemons);
}

class Recording {
 public:
  Recording(const RecordOptions& options, const Channel& caller, const sigset_t& program_mask)
      : options_(options),
        caller_(caller),
        plan_(plan_sampler(options)),
        target_(make_target(options, plan_.link.get(), program_mask)) {}

  RecordOutcome run(const StoreFactory& make_store) {
    detach_from_program();
    live_.profile.run = {
        std::string(options_.template_name()), target_->command(), system_name(), unix_now(), 0, options_.delay};
    sampler_ = make_sampler(plan_, target_->pid(), options_, live_);
    store_ = make_store(live_);

    started_ = monotonic_now();
    sampler_->start(started_, started_ + options_.delay);
    target_->start();
    store_->start();
    caller_.send(
        Message{.kind = Message::Started, .sender = options_.pid ? 0 : target_->pid()}.with_text(store_->path()));
    // Where it is allowed, this keeps the reader ahead of a busy program that shares its CPU cgroup.
    setpriority(PRIO_PROCESS, gettid(), -15);
    sample_until_end();

    sampler_.reset();
    if (!stop_ && !options_.pid) await_late_signals();
    describe_ending();
    std::future<void> saved = std::async(std::launch::async, [this] { store_->finish(); });
    if (stop_ && !options_.pid) end_program();
    saved.get();
    caller_.send(Message{.kind = Message::Saved}.with_text(store_->path()));
    return {reached_time_limit_ ? 0 : target_->exit_status(), store_->failure().empty() ? failure_ : store_->failure()};
  }

 private:
  void sample_until_end() {
    const std::array<int, 2> descriptors{caller_.descriptor(), signals_.descriptor()};
    while (!target_->has_ended() && !stop_) {
      if (sampler_) {
        sampler_->wait(descriptors);
        collect();
      } else {
        wait_for_news(20);
      }
      read_news();
      if (!stop_) follow_runs();
      const Nanoseconds elapsed = monotonic_now() - started_;
      if (!stop_ && !target_->has_ended() && options_.time_limit && elapsed >= options_.delay + *options_.time_limit) {
        stop_ = StopRequest{SIGTERM};
        reached_time_limit_ = true;
      }
      if (sampler_ && elapsed >= next_progress_) report_progress(elapsed);
    }
    collect();
    if (!paused_at_) toggle_pause();
    with_sampler([&] {
      paused_for_ += monotonic_now() - paused_at_.value_or(0);
      sampler_->finish();
      live_.profile.status.duration = monotonic_now() - started_;
    });
  }

  /// Does nothing once sampling has stopped. A failure, such as a lack of memory, stops it and not the program.
  template <class Body>
  void with_sampler(const Body& body) {
    if (!sampler_) return;
    const std::scoped_lock lock(live_.mutex);
    const Result<void> result = guarded(body);
    if (result) return;
    sampler_.reset();
    failure_ = "the recorder has failed: " + result.error().message;
    live_.profile.report({"unfinished", Severity::Warning,
                          fmt::format("The recorder failed ({}), so the report covers only the first {}.",
                                      result.error().message, format_duration(live_.profile.status.duration))});
    caller_.send(Message{.kind = Message::StoreFailed}.with_text(failure_));
  }

  void follow_runs() {
    const std::optional<Nanoseconds> duration = target_->take_finished_run();
    if (!duration) return;
    collect();
    with_sampler([&] { sampler_->end_run(*duration); });
    target_->start_again();
  }

  void toggle_pause() {
    with_sampler([&] {
      const Nanoseconds now = monotonic_now();
      if (paused_at_) {
        paused_for_ += now - *paused_at_;
        paused_at_.reset();
        sampler_->resume(std::max(now, started_ + options_.delay));
      } else {
        paused_at_ = now;
        sampler_->pause();
      }
    });
  }

  void collect() {
    with_sampler([&] {
      sampler_->collect();
      for (const auto& [pid, cpu_time] : target_->take_reaped()) sampler_->reaped(pid, cpu_time);
      live_.profile.status.duration = monotonic_now() - started_;
      samples_ = live_.profile.status.samples;
    });
  }

  void report_progress(Nanoseconds elapsed) {
    next_progress_ = elapsed + kProgressInterval;
    if (const std::string failure = store_->failure(); !failure.empty()) {
      sampler_.reset();
      caller_.send(Message{.kind = Message::StoreFailed}.with_text(failure));
    } else {
      RecordProgress progress{elapsed, samples_, paused_at_.has_value()};
      const std::scoped_lock lock(live_.mutex);
      sampler_->describe_progress().copy(progress.news.data(), progress.news.size() - 1);
      caller_.offer({.kind = Message::Progress, .progress = progress});
    }
  }

  void wait_for_news(int milliseconds) const {
    std::array<pollfd, 2> watched{{{signals_.descriptor(), POLLIN}, {caller_.descriptor(), POLLIN}}};
    poll(watched.data(), caller_is_gone_ ? 1 : 2, milliseconds);
  }

  /// A program that signals its own process group reaches tarry too, and does not mean it.
  bool is_programs(pid_t sender) {
    if (sender == 0 || options_.pid) return false;
    std::optional<Lineage> lineage = lineage_of(sender);
    if (lineage) {
      while (lineage && lineage->parent != getpid()) lineage = lineage_of(lineage->parent);
      return lineage.has_value();
    }
    collect();
    const std::scoped_lock lock(live_.mutex);
    const Table<Process>& processes = live_.profile.processes;
    return sender == target_->pid() || std::ranges::any_of(processes.ids(), [&](ProcessId id) {
             return processes[id].pid == static_cast<uint64_t>(sender);
           });
  }

  void read_news() {
    while (const std::optional<Message> message = caller_is_gone_ ? std::nullopt : caller_.receive()) {
      if (is_programs(message->sender)) continue;
      if (message->kind == Message::Stop) {
        is_impatient_ |= stop_.has_value() && message->stop.reached_program;
        if (!stop_) stop_ = message->stop;
      }
      if (message->kind == Message::TogglePause) {
        toggle_pause();
        was_paused_ = true;
      }
      caller_is_gone_ |= message->kind == Message::Closed;
      signals_are_settled_ |= message->kind == Message::NoMoreSignals;
    }
    if (caller_is_gone_ && !stop_) stop_ = StopRequest{SIGTERM};
    while (const std::optional<CaughtSignal> signal = signals_.next()) {
      if (signal->number == SIGCHLD) target_->reap();
      if (signal->number == SIGTERM && !stop_) stop_ = StopRequest{SIGTERM};
    }
  }

  /// Ctrl-C can end the program before word of it arrives here, and its children must not be left behind.
  void await_late_signals() {
    caller_.send({.kind = Message::ProgramEnded});
    const Nanoseconds deadline = monotonic_now() + kSecond;
    while (!signals_are_settled_ && !stop_ && monotonic_now() < deadline) {
      wait_for_news(20);
      read_news();
    }
  }

  void describe_ending() {
    const size_t survivors = stop_ || options_.pid ? 0 : Program::living_processes().size();
    const std::scoped_lock lock(live_.mutex);
    std::string& ending = live_.profile.status.ending;
    if (!stop_) {
      ending = target_->ending();
    } else if (reached_time_limit_) {
      ending = "stopped at the time limit";
    } else {
      ending = caller_is_gone_ ? "stopped when tarry was killed" : "stopped by " + signal_name(stop_->signal);
    }
    if (survivors > 0) live_.profile.report(still_running_notice(survivors));
    if (was_paused_) {
      live_.profile.report(pause_notice(paused_for_));
    } else if (!options_.thread.empty() && live_.profile.status.samples == 0) {
      live_.profile.report(thread_not_seen_notice(options_.thread));
    }
  }

  void end_program() {
    const Nanoseconds asked = monotonic_now();
    target_->start_no_more();
    if (!stop_->reached_program) Program::signal_all(stop_->signal);
    bool sent_terminate = stop_->signal == SIGTERM;
    while (target_->reap()) {
      const Nanoseconds waited = monotonic_now() - asked;
      if (waited >= kKillAfter || is_impatient_) {
        if (Program::signal_all(SIGKILL) == 0 && waited >= kKillAfter) return;  // What is left is not ours to signal.
      } else if (!sent_terminate && waited >= kTerminateAfter) {
        Program::signal_all(SIGTERM);
        sent_terminate = true;
      }
      wait_for_news(20);
      read_news();
    }
  }

  const RecordOptions& options_;
  const Channel& caller_;
  CaughtSignals signals_{{SIGCHLD, SIGTERM}};
  LiveProfile live_;
  SamplerPlan plan_;
  std::unique_ptr<Target> target_;
  std::unique_ptr<Sampler> sampler_;
  std::unique_ptr<LiveStore> store_;

  /// Why sampling has stopped, if the store is not the cause.
  std::string failure_;
  Nanoseconds started_ = 0;
  Nanoseconds next_progress_ = kProgressInterval;
  uint64_t samples_ = 0;
  std::optional<Nanoseconds> paused_at_;
  Nanoseconds paused_for_ = 0;
  bool was_paused_ = false;
  std::optional<StopRequest> stop_;
  bool reached_time_limit_ = false;
  bool is_impatient_ = false;  ///< Ctrl-C came twice.
  bool caller_is_gone_ = false;
  bool signals_are_settled_ = false;
};

}  // namespace

void run_recorder_process(const RecordOptions& options, const StoreFactory& make_store, const Channel& caller,
                          const sigset_t& program_mask) {
  const Result<RecordOutcome> outcome =
      guarded([&] { return Recording(options, caller, program_mask).run(make_store); });
  if (outcome) {
    caller.send(
        Message{.kind = Message::Finished, .exit_status = outcome->exit_status}.with_text(outcome->store_failure));
  } else {
    caller.send(
        Message{.kind = Message::Failed, .error_kind = outcome.error().kind}.with_text(outcome.error().message));
  }
}

}  // namespace tarry
