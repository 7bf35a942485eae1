#include <fmt/core.h>

#include <tarry/record/notices.h>
#include <tarry/record/record.h>
#include <tarry/record/windows/controls.h>
#include <tarry/record/windows/debuggees.h>

namespace tarry {
namespace {

constexpr Nanoseconds kNewsInterval = 20 * kMillisecond;
/// How long a program has to end by itself after Ctrl-C.
constexpr Nanoseconds kGrace = 2 * kSecond;
constexpr int kInterruptedStatus = 130;

std::string system_name() {
  OSVERSIONINFOW version{};
  version.dwOSVersionInfoSize = sizeof version;
  system_function<LONG WINAPI(OSVERSIONINFOW*)>("ntdll.dll", "RtlGetVersion")(&version);
  const auto wine_version = system_function<const char*()>("ntdll.dll", "wine_get_version");
  return fmt::format("Windows {}.{}.{}{}", version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber,
                     wine_version != nullptr ? std::string(", as Wine ") + wine_version() : "");
}

void describe_run(const RecordOptions& options, Profile& profile) {
  // The rate is left out, as the weights are measured and hold at any.
  profile.run = {std::string(options.template_name()), options.command, system_name(), unix_now(), 0, options.delay};
  profile.intern(Metric{options.what == Template::Wall ? kWallTime : kCpuTime, kUnitNanoseconds});
  profile.outline.deep_stack_advice =
      "Only the last 1 MiB of a stack is copied, and code that is generated at run time cannot be unwound.";
  profile.outline.why_empty =
      "The profile holds no samples: the program waited, or ended too soon or before --delay was over. Give it more "
      "work, or record it with -t wall.";
}

class WindowsRecording {
 public:
  WindowsRecording(const RecordOptions& options, LiveProfile& live, LiveStore& store, RecordObserver& observer)
      : options_(options),
        live_(live),
        store_(store),
        observer_(observer),
        controls_(options.pid.has_value()),
        debuggees_(options, live) {}

  int run() {
    for (uint32_t run = 0; run < options_.repeat && debuggees_.exit_code().value_or(0) == 0 && !is_stopped(); ++run) {
      debuggees_.start();
      if (run == 0) store_.start();
      while (!debuggees_.exit_code() && !is_stopped()) take_turn();
    }
    debuggees_.stop_counting();
    const bool is_interrupted = Controls::interrupts() > 0;
    const std::optional<DWORD> own_code = is_interrupted ? std::nullopt : debuggees_.exit_code();
    describe_ending(own_code, is_interrupted);
    if (own_code || options_.pid) return options_.pid ? 0 : static_cast<int>(*own_code);
    // The program shares the console, and so has had the Ctrl-C too.
    const int interrupts = Controls::interrupts();
    if (is_interrupted) await_end([&] { return Controls::interrupts() == interrupts; });
    const int status = is_interrupted ? static_cast<int>(debuggees_.exit_code().value_or(kInterruptedStatus)) : 0;
    await_end([&] {
      debuggees_.terminate();
      return true;
    });
    return status;
  }

 private:
  bool is_stopped() const {
    return Controls::interrupts() > 0 ||
           (options_.time_limit && debuggees_.elapsed() >= options_.delay + *options_.time_limit);
  }

  void await_end(const std::function<bool()>& goes_on) {
    const Nanoseconds deadline = debuggees_.elapsed() + kGrace;
    while (debuggees_.count() > 0 && debuggees_.elapsed() < deadline && goes_on())
      debuggees_.handle_event(kNewsInterval);
  }

  void take_turn() {
    const Nanoseconds now = debuggees_.elapsed();
    debuggees_.handle_event(std::max(std::min(next_round_, next_news_), now) - now);
    if (debuggees_.elapsed() >= next_news_) exchange_news();
    const Nanoseconds round_start = debuggees_.elapsed();
    if (round_start < next_round_) return;
    if (!is_paused_ && !has_store_failed_) debuggees_.sample();
    // An event holds up its whole process, so at least half of the time is kept for those.
    const Nanoseconds round_end = debuggees_.elapsed();
    next_round_ = round_end + std::max(kSecond / options_.rate, round_end - round_start);
  }

  void exchange_news() {
    const Nanoseconds now = debuggees_.elapsed();
    if (is_paused_) paused_for_ += now + kNewsInterval - next_news_;
    next_news_ = now + kNewsInterval;
    if (controls_.take_pause_request()) {
      is_paused_ = !is_paused_;
      debuggees_.stop_counting();
    }
    if (const std::string failure = store_.failure(); !failure.empty() && !std::exchange(has_store_failed_, true))
      observer_.on_store_failure(failure);
    observer_.on_progress({debuggees_.elapsed(), live_.profile.status.samples, is_paused_});
  }

  void describe_ending(std::optional<DWORD> code, bool is_interrupted) {
    const std::scoped_lock lock(live_.mutex);
    Profile& profile = live_.profile;
    profile.status.ending = is_interrupted ? "stopped by Ctrl-C" : "stopped at the time limit";
    if (code)
      profile.status.ending = *code > UINT16_MAX ? fmt::format("ended with status {:#X}", *code)
                                                 : fmt::format("exited with status {}", *code);
    if (code && debuggees_.count() > 0) profile.report(still_running_notice(debuggees_.count()));
    if (paused_for_ > 0) profile.report(pause_notice(paused_for_));
    if (!options_.thread.empty() && profile.threads.end_id() == 1)
      profile.report(thread_not_seen_notice(options_.thread));
  }

  const RecordOptions& options_;
  LiveProfile& live_;
  LiveStore& store_;
  RecordObserver& observer_;
  Controls controls_;
  Debuggees debuggees_;
  Nanoseconds next_round_ = options_.delay;
  Nanoseconds next_news_ = 0;
  bool is_paused_ = false;
  Nanoseconds paused_for_ = 0;
  bool has_store_failed_ = false;
};

}  // namespace

Result<RecordOutcome> record(const RecordOptions& options, const StoreFactory& make_store, RecordObserver& observer) {
  return guarded([&] {
    if (options.command.empty() && !options.pid) fail("there is no program to record", ErrorKind::Usage);
    if (options.pid && options.repeat > 1) fail("--repeat needs a program to launch", ErrorKind::Usage);
    if (options.what != Template::Time && options.what != Template::Wall)
      fail(fmt::format("-t {} records only Linux programs. tarry.exe has time and wall.", options.template_name()),
           ErrorKind::Usage);
    LiveProfile live;
    describe_run(options, live.profile);
    const std::unique_ptr<LiveStore> store = make_store(live);
    const int status = WindowsRecording(options, live, *store, observer).run();
    store->finish();
    return RecordOutcome{status, store->failure(), store->path()};
  });
}

}  // namespace tarry
