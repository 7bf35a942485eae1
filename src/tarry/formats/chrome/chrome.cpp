// The trace events that Perfetto and Chrome's viewer open.

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <tarry/formats/chrome/chrome.h>
#include <tarry/formats/json_text.h>

namespace tarry {
namespace {

constexpr std::string_view kChromeStart = R"({"displayTimeUnit":"ns","otherData":{"writer":"tarry"},"traceEvents":[)";

class ChromeWriter final : public EventSink {
 public:
  explicit ChromeWriter(Export job)
      : profile_(job.profile), tree_(job.tree), output_(std::move(job.output)), has_calls_(job.has_single_calls) {
    output_(kChromeStart);
    for (const ThreadId id : profile_.threads.ids()) {
      const StringId name = profile_.threads[id].name;
      if (name) add(id, R"("ph":"M","name":"thread_name","args":{"name":)" + json_text(profile_[name]) + "}");
    }
  }

  void on_events(ThreadId thread, std::span<const CallEvent> events) override {
    for (const CallEvent& event : events) {
      if (event.kind != CallEventKind::Custom) continue;
      add(thread, fmt::format(R"("ph":"i","s":"t","name":{},"ts":{},"args":{{"type":{}}})", json_text(event.data),
                              microseconds(event.time), event.value));
    }
  }

  void on_calls(std::span<const Call> calls) override {
    for (const Call& call : calls) {
      std::string& name = names_[call.function];
      if (name.empty()) name = json_text(profile_.function_name(call.function));
      add(call.thread, fmt::format(R"("ph":"X","name":{},"ts":{},"dur":{}{})", name, microseconds(call.start),
                                   microseconds(call.duration),
                                   call.argument ? fmt::format(R"(,"args":{{"argument":{}}})", *call.argument) : ""));
    }
  }

  /// A sample lasts as long as it weighs, and frames that the next one shares stay open.
  void on_sample(const TreeSample& sample) override {
    if (has_calls_ || sample.weight.value == 0) return;
    Track& track = tracks_[sample.thread];
    const uint64_t length = sample.weight.value;
    const Nanoseconds end = sample.time + sample.duration;
    if (tree_.metric.unit == kUnitNanoseconds && end > track.time + length + std::max(length, sample.duration)) {
      close_from(sample.thread, track, 0);
      track.time = end - length;
    }
    std::vector<FunctionId> stack;
    for (CallNodeId id = sample.node; id; id = tree_.nodes[id].caller)
      stack.push_back(profile_[tree_.nodes[id].frame].function);
    std::ranges::reverse(stack);
    const size_t shared = std::ranges::mismatch(stack, track.open, {}, {}, &OpenSlice::function).in1 - stack.begin();
    close_from(sample.thread, track, shared);
    for (const FunctionId function : std::span(stack).subspan(shared)) track.open.push_back({function, track.time});
    track.time += length;
  }

  void finish() override {
    for (auto& [thread, track] : tracks_) close_from(thread, track, 0);
    output_("\n]}\n");
  }

 private:
  struct OpenSlice {
    FunctionId function;
    Nanoseconds start = 0;
  };
  struct Track {
    std::vector<OpenSlice> open;
    Nanoseconds time = 0;
  };

  /// Outermost first, which is how viewers nest slices that start and end together.
  void close_from(ThreadId thread, Track& track, size_t depth) {
    for (const OpenSlice& slice : std::span(track.open).subspan(depth)) {
      add(thread,
          fmt::format(R"("ph":"X","name":{},"ts":{},"dur":{})", json_text(profile_[profile_[slice.function].name]),
                      in_microseconds(slice.start), in_microseconds(track.time - slice.start)));
    }
    track.open.resize(depth);
  }

  std::string microseconds(Ticks ticks) const { return in_microseconds(profile_.trace.to_nanoseconds(ticks)); }
  static std::string in_microseconds(Nanoseconds time) {
    return fmt::format("{}.{:03}", time / kMicrosecond, time % kMicrosecond);
  }

  void add(ThreadId id, const std::string& fields) {
    const Thread& thread = profile_.threads[id];
    output_(fmt::format("{}\n{{\"pid\":{},\"tid\":{},{}}}", std::exchange(separator_, ","),
                        profile_.processes[thread.process].pid, thread.tid, fields));
  }

  const Profile& profile_;
  const CallTree& tree_;
  TextOutput output_;
  bool has_calls_;
  std::map<ThreadId, Track> tracks_;
  std::map<LocationId, std::string> names_;
  const char* separator_ = "";
};

}  // namespace

const Format kChromeFormat{.name = "chrome",
                           .sniff = [](const Input& input) { return input.head().starts_with(kChromeStart); },
                           .write_events = make_writer<ChromeWriter>};

}  // namespace tarry
