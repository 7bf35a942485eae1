#include <wire/heap_board.h>

#include <fmt/core.h>

#include <tarry/record/heap/heap_blocks.h>
#include <tarry/record/heap/heap_sampler.h>
#include <tarry/record/heap/mapped_ranges.h>
#include <tarry/record/link/preload_watch.h>
#include <tarry/record/preload_check.h>

namespace tarry {
namespace {

constexpr Nanoseconds kLongestWait = 5 * kMillisecond;
constexpr Nanoseconds kShortestFlushInterval = 10 * kMillisecond;
constexpr Nanoseconds kLongestFlushInterval = 250 * kMillisecond;

class HeapSampler final : public Sampler, EventHandler {
 public:
  HeapSampler(pid_t pid, RuntimeLink& link, const RecordOptions& options, LiveProfile& live)
      : link_(link),
        profile_(live.profile),
        sample_bytes_(options.sample_bytes),
        tasks_(live, options, pid),
        reader_(link, live, tasks_, LinkedRows::ForEachThread),
        watch_(pid, link, tasks_.rows(), live.profile, [this](const std::string& path) { check_allocator(path); }),
        blocks_(live, options.sample_bytes),
        ranges_(live) {
    wire::board_of<wire::HeapBoard>(link.memory().control).sample_bytes = sample_bytes_;
    check_allocator(locate_program(options.command.front()));
    if (sample_bytes_ == 0) return;
    profile_.report({"estimates", Severity::Note,
                     fmt::format("These figures are estimates: one block was sampled for every {} on average, so a "
                                 "figure under {} can be off by a fifth or more. Record without --sample for exact "
                                 "ones, and to find small leaks.",
                                 format_size(sample_bytes_), format_size(100 * sample_bytes_))});
  }

  ~HeapSampler() override { link_.close(); }

  void start(Nanoseconds started, Nanoseconds keep_from) override {
    started_ = started;
    keep_from_ = keep_from > started ? keep_from : 0;
  }

  void pause() override { keep_from_ = std::numeric_limits<Nanoseconds>::max(); }
  void resume(Nanoseconds keep_from) override { keep_from_ = keep_from; }
  void wait(std::span<const int> /*descriptors*/) override { link_.wait(kLongestWait); }

  void collect() override {
    reader_.read(*this);
    const Nanoseconds now = monotonic_now();
    watch_.look(now);
    if (now >= next_flush_) flush(now);
  }

  void finish() override {
    flush(monotonic_now());
    if (blocks_.recorded() > 0) return;
    const char* reason = "The program did not call malloc or new while it was recorded.";
    if (sample_bytes_ > 0) reason = "The program allocated too little for a sample. Lower --sample, or leave it out.";
    if (link_.memory().control.images == 0) reason = kRuntimeDidNotStart;
    profile_.report({"no-allocations", Severity::Warning, reason});
  }

 private:
  void on_event(LinkedThread& thread, const RuntimeEvent& event) override {
    using enum wire::EventKind;
    const Nanoseconds time = event.time - std::min(event.time, started_);
    const uint64_t address = event.values[0];
    switch (event.kind) {
      case Allocated:
        if (event.time >= keep_from_) blocks_.allocated(thread, address, event.values[1], time);
        return;
      case Freed:
      case FreedAtOnce:
        return blocks_.freed(thread, address, event.kind == FreedAtOnce, time);
      case NotFreed:
        return blocks_.not_freed(thread, address, event.values[1] != 0, time);
      case KeptByRuntime:
        return blocks_.kept_by_runtime(thread, address);
      case RuntimeStack:
        return blocks_.add_runtime_stack(thread.stacks[wire::slot_in(event.values[0])].stack.stack);
      case Mapped:
      case Remapped:
      case NotUnmapped:
        if (event.time >= keep_from_) ranges_.mapped(thread, event, time);
        return;
      case Unmapped:
        return ranges_.unmapped(thread, address, event.values[1]);
      case OwnAllocator:
        return report_allocator(profile_[profile_.processes[thread.image->process.id].name],
                                "has a malloc of its own, so its allocations are missing from the profile. Link the "
                                "allocator as a shared library, or leave it out.");
      default:
        return;
    }
  }

  void on_image_end(const LinkedImage& image) override {
    blocks_.ended(image);
    ranges_.ended(image);
  }

  void flush(Nanoseconds now) {
    const Nanoseconds elapsed = now - started_;
    next_flush_ = now + std::clamp(elapsed / 10, kShortestFlushInterval, kLongestFlushInterval);
    blocks_.flush(elapsed);
    ranges_.flush(elapsed);
    reader_.refresh_names();
  }

  void check_allocator(const std::string& path) {
    if (const std::string flaw = private_allocator(path); !flaw.empty()) report_allocator(base_name(path), flaw);
  }

  void report_allocator(std::string_view program, std::string_view flaw) {
    profile_.report({"own-allocator", Severity::Warning, fmt::format("{} {}", program, flaw)});
  }

  RuntimeLink& link_;
  Profile& profile_;
  uint64_t sample_bytes_;
  Tasks tasks_;
  EventReader reader_;
  PreloadWatch watch_;
  HeapBlocks blocks_;
  MappedRanges ranges_;
  Nanoseconds started_ = 0;
  Nanoseconds keep_from_ = 0;
  Nanoseconds next_flush_ = 0;
};

}  // namespace

std::unique_ptr<Sampler> make_heap_sampler(pid_t pid, RuntimeLink& link, const RecordOptions& options,
                                           LiveProfile& live) {
  return std::make_unique<HeapSampler>(pid, link, options, live);
}

}  // namespace tarry
