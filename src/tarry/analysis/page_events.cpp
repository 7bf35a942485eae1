#include <algorithm>
#include <bit>

#include <tarry/analysis/page_events.h>

namespace tarry {
namespace {

constexpr size_t kMostPageCalls = 300'000;
/// A trace's samples come no closer together than this.
constexpr Nanoseconds kShortestTraceStep = 100 * kMicrosecond;
/// Past the index of any metric.
constexpr size_t kLatencySeries = kMaxMetrics;

}  // namespace

PageEvents::PageEvents(const Profile& profile, const Tally& tally, TimeWindow window, PageStacks& stacks)
    : profile_(profile),
      stacks_(stacks),
      window_(window),
      last_sample_(tally.span()->end),
      grid_(window.start, profile.trace.is_trace ? kShortestTraceStep : kMillisecond),
      times_{.start = window.start, .end = std::min(last_sample_, window.end - 1) + 1},
      depths_(profile.stacks().end_id()) {
  grid_.reach(times_.end - 1);
  for (const StackId id : profile.stacks().ids()) {
    if (const StackId caller = profile[id].caller) depths_[id.value] = depths_[caller.value] + 1;
  }
}

void PageEvents::on_batch(const SampleBatch& batch) {
  for (const PageSeries& series : stacks_.series) {
    if (series.metric >= batch.weights().size()) continue;
    for (size_t row = 0; row < batch.size(); ++row) {
      const Sample& sample = batch.samples()[row];
      const Weight weight{batch.weights()[series.metric][row], sample.count};
      const uint64_t key = stacks_.keys[sample.stack.value];
      // A file that is still being recorded has grown since its totals were taken.
      if (key == 0 || weight.value == kNoWeight || weight.is_zero() || sample.last_moment() > last_sample_) continue;
      grid_.add(series.metric, sample, key, weight);
    }
  }
}

void PageEvents::on_calls(std::span<const Call> calls) {
  for (const Call& call : calls) {
    if (call.stack.value >= depths_.size()) continue;
    const PageCall shown{profile_.trace.to_nanoseconds(call.start), profile_.trace.to_nanoseconds(call.duration),
                         call.thread, profile_[profile_.outermost(profile_[call.function].frame)].function,
                         depths_[call.stack.value]};
    if (shown.start >= window_.start) {
      const auto exponent = static_cast<uint32_t>(std::bit_width(std::max<Nanoseconds>(shown.duration, 1) - 1));
      grid_.add(kLatencySeries, {shown.start, call.thread}, pack(shown.function.value, exponent), {1, 1});
    }
    times_.end = std::max(times_.end, std::min(shown.start + shown.duration, window_.end));
    ++times_.all_calls;
    if (shown.duration < shortest_kept_) continue;
    times_.calls.push_back(shown);
    if (times_.calls.size() == 2 * kMostPageCalls) keep_longest_calls();
  }
}

void PageEvents::keep_longest_calls() {
  std::vector<PageCall>& calls = times_.calls;
  if (calls.size() <= kMostPageCalls) return;
  std::ranges::nth_element(calls, calls.begin() + kMostPageCalls, {},
                           [](const PageCall& call) { return std::pair(~call.duration, call.depth); });
  shortest_kept_ = calls[kMostPageCalls].duration;
  calls.resize(kMostPageCalls);
}

void PageEvents::finish() {
  keep_longest_calls();
  std::ranges::sort(times_.calls, {},
                    [](const PageCall& call) { return std::pair(pack(call.thread.value, call.depth), call.start); });
  grid_.reach(times_.end - 1);
  times_.step = grid_.step();
  times_.latencies = grid_.cells_of(kLatencySeries);
  for (PageSeries& series : stacks_.series) series.cells = grid_.cells_of(series.metric);
}

}  // namespace tarry
