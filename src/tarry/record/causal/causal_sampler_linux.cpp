#include <sys/prctl.h>

#include <thread>

#include <tarry/record/causal/causal_sampler.h>
#include <tarry/record/causal/experimenter.h>
#include <tarry/record/link/event_reader.h>
#include <tarry/record/link/preload_watch.h>
#include <tarry/record/tasks/remote_memory.h>

namespace tarry {
namespace {

/// Each wake-up may take a core from the program.
constexpr Nanoseconds kLongestRest = 20 * kMillisecond;
/// Until the first experiment, which a short program has no time to wait for.
constexpr Nanoseconds kEagerRest = 2 * kMillisecond;
constexpr Nanoseconds kRequestLookInterval = 400 * kMicrosecond;
constexpr size_t kMostWatchedThreads = 32;

class CausalSampler final : public Sampler, EventHandler {
 public:
  CausalSampler(pid_t pid, RuntimeLink& link, const RecordOptions& options, LiveProfile& live)
      : link_(link),
        live_(live),
        profile_(live.profile),
        board_(wire::board_of<wire::CausalBoard>(link.memory().control)),
        tasks_(live, options, pid),
        reader_(link, live, tasks_, LinkedRows::ForEachThread),
        watch_(pid, link, tasks_.rows(), live.profile),
        candidates_(options.causal, live.profile, board_),
        meter_(options.causal.progress, live.profile.experiments.points, board_),
        experimenter_(options, live.profile, board_, candidates_, meter_, [this] { return scheduling(); }) {
    profile_.intern(Metric{kCpuTime, kUnitNanoseconds});
    profile_.intern(Metric{kWaitTime, kUnitNanoseconds});
  }

  ~CausalSampler() override {
    board_.waiters = 0;
    board_.experiment = wire::ExperimentWord{};
    link_.close();
  }

  void start(Nanoseconds started, Nanoseconds keep_from) override {
    started_ = started;
    prctl(PR_SET_TIMERSLACK, kMicrosecond);
    resume(keep_from);
  }

  void pause() override {
    experimenter_.interrupt(monotonic_now());
    keep_from_ = std::numeric_limits<Nanoseconds>::max();
  }

  void resume(Nanoseconds keep_from) override { experimenter_.start(keep_from_ = keep_from); }

  void wait(std::span<const int> /*descriptors*/) override {
    Nanoseconds now = monotonic_now();
    const bool is_early = now < started_ + kSecond && profile_.experiments.targets.end_id() == 1;
    Nanoseconds end = now + (is_early ? kEagerRest : kLongestRest);
    if (experimenter_.deadline() > now) end = std::min(end, experimenter_.deadline());
    if (!meter_.has_latency()) return link_.wait(end - now);
    while (now < end) {
      // Even gaps could fall in step with the requests.
      const Nanoseconds gap = kRequestLookInterval / 2 + jitter_() % kRequestLookInterval;
      std::this_thread::sleep_for(std::chrono::nanoseconds(std::min(gap, end - now)));
      meter_.look_at_requests(now = monotonic_now());
    }
  }

  void collect() override {
    reader_.read(*this);
    candidates_.catch_up();
    experimenter_.advance(monotonic_now());
    watch_.look(monotonic_now());
  }

  void end_run(Nanoseconds duration) override { experimenter_.end_run(monotonic_now(), duration); }
  std::string describe_progress() const override { return experimenter_.describe(); }

  void finish() override {
    meter_.update();
    candidates_.report_missing_lines();
    Diagnostic& obstacle = profile_.experiments.obstacle = candidates_.empty_stage();
    if (link_.memory().control.images == 0) obstacle = {"no-samples", Severity::Error, kRuntimeDidNotStart};
    for (const PlaceCounter& place : meter_.places()) {
      if (!place.obstacle().empty()) profile_.report({"progress-not-counted", Severity::Warning, place.obstacle()});
      if (!place.distortion().empty()) profile_.report({"progress-slows-code", Severity::Warning, place.distortion()});
    }
  }

 private:
  struct WatchedThread {
    ThreadFiles files;
    ThreadTimes times;
  };

  void on_event(LinkedThread& thread, const RuntimeEvent& event) override {
    if (event.kind == wire::EventKind::Binary) return add_binary(*thread.image, event);
    const bool is_wait = event.kind == wire::EventKind::Waited;
    // The coarse clock that stamps it may lag by a tick.
    if ((!is_wait && event.kind != wire::EventKind::Ticked) || event.time + tick_ < keep_from_) return;
    const CapturedStack stack = thread.stacks[event.values[0] % wire::kStackSlots].stack;
    const Nanoseconds weight = is_wait ? event.values[1] : tick_;
    live_.samples.add(
        {event.time - std::min(event.time, started_), thread.id, kUnknownCpu, stack.stack, 1, stack.quality},
        std::array{is_wait ? kNoWeight : weight, is_wait ? weight : kNoWeight});
    ++profile_.status.samples;
    candidates_.charge({stack.stack, weight, event.time, is_wait, experimenter_.undisturbed().times_at(event.time)});
    if (is_wait) return;
    profile_.experiments.cpu_time += weight;
    for (PlaceCounter& place : meter_.places()) place.note_sample(profile_[profile_[stack.stack].location]);
    if (watched_.size() < kMostWatchedThreads && !thread.has_ended && !watched_.contains(thread.tid)) {
      ThreadFiles files(thread.image->process.pid, thread.tid);
      if (const auto times = files.times()) watched_.emplace(thread.tid, WatchedThread{std::move(files), *times});
    }
  }

  void add_binary(const LinkedImage& image, const RuntimeEvent& event) {
    const unwind::CodeRegion* region = image.process.code.find({event.values[0]});
    if (region == nullptr) return;
    const ModuleId module{region->module};
    if (!candidates_.add_binary(module, event.values[1], event.values[2] != 0)) return;
    const LoadedBinary binary{image.number, image.process.pid, module, reader_.modules().binary_of(module),
                              region->bias};
    if (!binary.file) return;
    if (const uint64_t memory = event.values[3]; memory != 0) patch(binary, memory);
    for (PlaceCounter& place : meter_.places()) place.add_binary(binary);
  }

  /// The process stands still, and has the shared memory at `memory`.
  void patch(const LoadedBinary& binary, uint64_t memory) {
    const auto address_there = [&](const void* here) {
      return memory + (reinterpret_cast<uint64_t>(here) - reinterpret_cast<uint64_t>(&link_.memory()));
    };
    // In another namespace, its id may be that of a stranger.
    const uint64_t& epoch = link_.memory().control.epoch;
    if (uint64_t seen = 0; !read_remote(binary.pid, address_there(&epoch), std::span(&seen, 1)) || seen != epoch)
      return;
    for (size_t index = 0; index < meter_.places().size(); ++index)
      meter_.places()[index].patch_binary(binary, patcher_, address_there(&board_.patched_visits[index]));
  }

  void on_image_end(const LinkedImage& image) override {
    for (PlaceCounter& place : meter_.places()) place.end_image(image.number);
  }

  ThreadTimes scheduling() {
    ThreadTimes sum{board_.ended_running.exchange(0), board_.ended_runnable.exchange(0)};
    for (auto each = watched_.begin(); each != watched_.end();) {
      const std::optional<ThreadTimes> times = each->second.files.times();
      if (times) {
        const ThreadTimes before = std::exchange(each->second.times, *times);
        sum.running += times->running - std::min(times->running, before.running);
        sum.runnable += times->runnable - std::min(times->runnable, before.runnable);
      }
      each = times ? std::next(each) : watched_.erase(each);
    }
    reader_.refresh_names();
    return sum;
  }

  RuntimeLink& link_;
  LiveProfile& live_;
  Profile& profile_;
  wire::CausalBoard& board_;
  Tasks tasks_;
  EventReader reader_;
  PreloadWatch watch_;
  Candidates candidates_;
  CodePatcher patcher_;
  ProgressMeter meter_;
  Experimenter experimenter_;
  std::map<pid_t, WatchedThread> watched_;
  std::minstd_rand jitter_;
  Nanoseconds tick_ = tick_length();
  Nanoseconds started_ = 0;
  Nanoseconds keep_from_ = 0;
};

}  // namespace

std::unique_ptr<Sampler> make_causal_sampler(pid_t pid, RuntimeLink& link, const RecordOptions& options,
                                             LiveProfile& live) {
  return std::make_unique<CausalSampler>(pid, link, options, live);
}

}  // namespace tarry
