#include <bit>
#include <thread>

#include <fmt/core.h>

#include <tarry/record/calls/call_clock.h>
#include <tarry/record/calls/calls_sampler.h>
#include <tarry/record/calls/flight_recorder.h>
#include <tarry/record/calls/thread_trace.h>
#include <tarry/record/link/event_reader.h>
#include <tarry/record/link/preload_watch.h>

namespace tarry {
namespace {

constexpr Nanoseconds kCallsWait = 5 * kMillisecond;
constexpr Nanoseconds kHandOverInterval = 100 * kMillisecond;
constexpr size_t kFullBlock = 256U << 10U;
/// While the store has this much to write, the rings fill up and the program waits.
constexpr size_t kLargestBacklog = 64U << 20U;
/// Another thread tells of the code that a thread runs, and may be held up.
constexpr Nanoseconds kWaitForCode = 200 * kMillisecond;

constexpr const char* kHowToInstrument =
    "No call was recorded: the program has no instrumentation. Build it with clang -fxray-instrument "
    "-fxray-instruction-threshold=1, or gcc -finstrument-functions, or a nightly rustc -Z instrument-xray=always. "
    "If it has that, unset XRAY_OPTIONS, and remove any __cyg_profile_func_enter of its own.";

class CallsSampler final : public Sampler, RingHandler {
 public:
  CallsSampler(pid_t pid, RuntimeLink& link, const RecordOptions& options, LiveProfile& live)
      : link_(link),
        live_(live),
        options_(options.tracing),
        board_(wire::board_of<wire::CallsBoard>(link.memory().control)),
        clock_(link.memory().control.epoch),
        tasks_(live, options, pid),
        reader_(link, live, tasks_, LinkedRows::ForEachProgram),
        watch_(pid, link, tasks_.rows(), live.profile),
        functions_(options.tracing, live.profile, reader_.modules()),
        block_size_(std::min<uint64_t>(kFullBlock, options_.keep_last.value_or(UINT64_MAX) / 16)) {
    board_.uses_tsc = clock_.uses_tsc();
    if (options_.keep_last) latest_.emplace(*options_.keep_last);
    if (options_.min_duration > 0)
      note(fmt::format("Calls shorter than {} count as their caller's own time.",
                       format_duration(options_.min_duration)));
    if (!options_.only.empty() || !options_.skip.empty())
      note("Functions that --only or --skip leave out count as their caller's own time.");
  }

  ~CallsSampler() override { link_.close(); }

  void start(Nanoseconds started, Nanoseconds keep_from) override {
    clock_.start(started_ = started);
    resume(keep_from);
  }

  void pause() override {
    read_rings();
    for (auto& [id, thread] : threads_) stop_writing(thread);
    keep_from_ = std::numeric_limits<Nanoseconds>::max();
  }

  void resume(Nanoseconds keep_from) override { keep_from_ = keep_from - started_; }

  void wait(std::span<const int> /*descriptors*/) override {
    is_behind_ ? std::this_thread::sleep_for(std::chrono::nanoseconds(kCallsWait)) : link_.wait(kCallsWait);
  }

  void collect() override {
    if (live_.calls.empty()) backlog_ = 0;
    is_behind_ = backlog_ > kLargestBacklog;
    if (!is_behind_) read_rings();
    const Nanoseconds now = monotonic_now();
    watch_.look(now);
    if (now < next_hand_over_ || is_behind_) return;
    next_hand_over_ = now + kHandOverInterval;
    reader_.refresh_names();
    for (auto& [id, thread] : threads_) hand_over(thread.trace);
  }

  void finish() override {
    read_rings();
    for (auto& [id, thread] : threads_) {
      stop_writing(thread);
      hand_over(thread.trace);
    }
    if (latest_ && latest_->has_dropped())
      note(fmt::format("Only the last {} of events were kept.", format_size(*options_.keep_last)));
    if (latest_) live_.calls = latest_->take();
    Profile& profile = live_.profile;
    if (!board_.has_started) {
      profile.report({"no-instrumentation", Severity::Warning, kRuntimeDidNotStart});
    } else if (board_.could_not_patch) {
      profile.report({"not-patched", Severity::Warning,
                      "The calls of some binary are missing, as its code could not be made writable. Lift the security "
                      "policy that forbids it, or build with -finstrument-functions."});
    } else if (profile.status.samples == 0 && !has_open_calls_) {
      profile.report({"no-instrumentation", Severity::Warning,
                      has_events_ ? "No call was left by --only, --skip, --min-duration or --delay. A pattern must "
                                    "match the whole name, as in 'parse*'."
                                  : kHowToInstrument});
    }
  }

 private:
  struct CachedSite {
    uint64_t address = 0;
    HookSite site;
  };
  /// Valid until a process maps more code.
  struct ImageSites {
    std::array<CachedSite, 2048> recent;
    IntegerMap<HookSite> all;

    static size_t slot_of(uint64_t address) { return (address ^ address >> 11U) % 2048; }
  };
  struct TracedThread {
    ThreadTrace trace;
    uint32_t image = 0;
    bool is_kept = false;
    Nanoseconds stuck_since = 0;
  };

  void note(std::string text) { live_.profile.report({"filtered-calls", Severity::Note, std::move(text)}); }
  void read_rings() { reader_.read_each_ring(*this); }

  void stop_writing(TracedThread& thread) {
    const Nanoseconds now = monotonic_now() - started_;
    if (!thread.is_kept) keep_if_due(thread, now);  // It may have stayed in one call all the while.
    thread.trace.stop_writing(now);
    thread.is_kept = false;
  }

  void on_ring(EventReader::Ring& ring) override {
    using enum wire::EventKind;
    const auto [entry, is_new] = threads_.try_emplace(
        ring.thread.id, TracedThread{{ring.thread.id, options_.min_duration}, ring.thread.image->number});
    TracedThread& thread = entry->second;
    ThreadTrace& trace = thread.trace;
    if (is_new) trace.stop_writing(0);
    ImageSites& sites = sites_[thread.image];
    while (ring.position < ring.end) {
      if (trace.size() >= block_size_) hand_over(trace);
      if (take_plain_events(ring, trace, sites)) continue;
      const auto header = std::bit_cast<wire::EventHeader>(ring.word(0));
      const auto kind = static_cast<wire::EventKind>(header.kind);
      if (kind < Entered || kind > EnteredWithArgument) {
        take_other_event(ring, thread, sites);
        continue;
      }
      const uint64_t address = ring.word(1);
      CachedSite& cached = sites.recent[ImageSites::slot_of(address)];
      if (cached.address != address && !find_site(*ring.thread.image, thread, sites, address, cached)) break;
      const Nanoseconds time = clock_.time_of(header.stamp);
      has_events_ = true;
      if (!thread.is_kept) keep_if_due(thread, time);
      if (cached.site.is_skipped) {
        // Its time is its caller's.
      } else if (kind == Left) {
        trace.exit(cached.site.function, time);
      } else if (kind == LeftByJump) {
        trace.jump(cached.site.function, ring.word(2), time);
      } else {
        trace.enter(cached.site, ring.word(2), time,
                    kind == Entered ? CallEventKind::Enter : CallEventKind::EnterWithArgument, ring.word(3));
      }
      ring.position += 1 + header.values;
    }
    // Calls that are open when their process ends last until then.
    if (ring.thread.has_ended && ring.position >= ring.end && !ring.thread.image->end) {
      trace.end();
      hand_over(trace);
      threads_.erase(entry);
    }
  }

  /// False if it stopped at an event that takes more thought.
  bool take_plain_events(EventReader::Ring& ring, ThreadTrace& trace, const ImageSites& sites) const {
    constexpr size_t kWords = 3;
    constexpr size_t kLongestRun = 256;
    const uint64_t offset = ring.position % wire::kRingWords;
    const size_t count = std::min(std::min(ring.end - ring.position, wire::kRingWords - offset) / kWords, kLongestRun);
    const size_t taken =
        trace.add_plain(count, [words = ring.words->data() + offset, &sites, clock = clock_](size_t index) {
          const uint64_t* event = words + kWords * index;
          const auto header = std::bit_cast<wire::EventHeader>(event[0]);
          const auto kind = static_cast<wire::EventKind>(header.kind);
          const CachedSite& cached = sites.recent[ImageSites::slot_of(event[1])];
          const bool is_plain = (kind == wire::EventKind::Entered || kind == wire::EventKind::Left) &&
                                header.values == kWords - 1 && cached.address == event[1] && !cached.site.is_skipped;
          return ThreadTrace::PlainEvent{is_plain ? cached.site.function : LocationId(),
                                         kind == wire::EventKind::Entered, event[2], clock.time_of(header.stamp)};
        });
    ring.position += kWords * taken;
    return count > 0 && taken == count;
  }

  void keep_if_due(TracedThread& thread, Nanoseconds time) {
    thread.is_kept = time >= keep_from_;
    if (thread.is_kept) has_open_calls_ |= thread.trace.start_writing(keep_from_);
  }

  bool find_site(const LinkedImage& image, TracedThread& thread, ImageSites& sites, uint64_t address,
                 CachedSite& cached) {
    if (!sites.all.contains(address)) {
      const unwind::CodeRegion* region = image.process.code.find({address});
      if (region == nullptr && thread.stuck_since == 0) thread.stuck_since = monotonic_now();
      if (region == nullptr && monotonic_now() < thread.stuck_since + kWaitForCode) return false;
      if (region != nullptr) thread.stuck_since = 0;
      sites.all[address] = functions_.site_at(image.process.code, {address});
    }
    cached = {address, sites.all[address]};
    return true;
  }

  void take_other_event(EventReader::Ring& ring, TracedThread& thread, ImageSites& sites) {
    const auto header = std::bit_cast<wire::EventHeader>(ring.word(0));
    const auto kind = static_cast<wire::EventKind>(header.kind);
    if (kind == wire::EventKind::Landed) thread.trace.land(ring.word(2), clock_.time_of(header.stamp));
    const std::span<const uint64_t> values = reader_.take_values(ring);
    if (kind == wire::EventKind::Mapping) sites = {};
    if (kind == wire::EventKind::StillThere || kind == wire::EventKind::ThreadEnding) {
      if (!thread.is_kept) keep_if_due(thread, clock_.time_of(header.stamp));
      thread.trace.mark(clock_.time_of(header.stamp));
      if (kind == wire::EventKind::StillThere) exited_images_.insert(thread.image);
    }
    if (kind != wire::EventKind::CustomEvent || values.size() < 3) return;
    const std::string_view data(reinterpret_cast<const char*>(values.data() + 3), values.subspan(3).size_bytes());
    thread.trace.add_custom(clock_.time_of(values[0]), values[1], data.substr(0, values[2]));
  }

  void on_image_end(const LinkedImage& image) override {
    // One that was killed is known to have lived only up to the recorder's last look.
    const bool has_marked_end = exited_images_.erase(image.number) > 0;
    const Nanoseconds seen_alive = std::max(monotonic_now() - started_, 2 * kCallsWait) - 2 * kCallsWait;
    for (auto& [id, thread] : threads_) {
      if (thread.image != image.number) continue;
      if (!thread.is_kept) keep_if_due(thread, seen_alive);
      if (!has_marked_end) thread.trace.mark(seen_alive);
      thread.trace.write_long_calls(seen_alive);
      hand_over(thread.trace);
    }
    std::erase_if(threads_, [&](const auto& entry) { return entry.second.image == image.number; });
    sites_.erase(image.number);
  }

  void hand_over(ThreadTrace& trace) {
    live_.profile.status.samples += trace.take_calls();
    if (trace.size() == 0) return;
    if (latest_) return latest_->add(trace.take_block(), trace.context());
    backlog_ += trace.size();
    live_.calls.push_back(trace.take_block());
  }

  RuntimeLink& link_;
  LiveProfile& live_;
  const TracingOptions& options_;
  wire::CallsBoard& board_;
  CallClock clock_;
  Tasks tasks_;
  EventReader reader_;
  PreloadWatch watch_;
  TracedFunctions functions_;
  size_t block_size_;
  std::optional<FlightRecorder> latest_;
  std::map<ThreadId, TracedThread> threads_;
  std::map<uint32_t, ImageSites> sites_;
  std::set<uint32_t> exited_images_;
  Nanoseconds started_ = 0;
  /// From the start of the run.
  Nanoseconds keep_from_ = 0;
  Nanoseconds next_hand_over_ = 0;
  size_t backlog_ = 0;
  bool is_behind_ = false;
  bool has_events_ = false;
  bool has_open_calls_ = false;
};

}  // namespace

std::unique_ptr<Sampler> make_calls_sampler(pid_t pid, RuntimeLink& link, const RecordOptions& options,
                                            LiveProfile& live) {
  return std::make_unique<CallsSampler>(pid, link, options, live);
}

}  // namespace tarry
