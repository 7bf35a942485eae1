#include <algorithm>

#include <tarry/record/perf/reader_pace.h>

namespace tarry {
namespace {

constexpr Nanoseconds kShortestBatch = kMillisecond;
constexpr Nanoseconds kLongestBatch = 10 * kMillisecond;
/// How long the kernel takes to write a sample.
constexpr Nanoseconds kWriteTime = 10 * kMicrosecond;
/// A thread that has paused resumes its ticks at a time that cannot be foreseen, so the reader keeps looking.
constexpr Nanoseconds kLookoutNap = 150 * kMicrosecond;
constexpr Nanoseconds kLookoutTime = 100 * kMillisecond;

}  // namespace

Nanoseconds ReaderPace::nap_at(Nanoseconds now) {
  // Batches start small, so that even a short run loses few of its first deep stacks.
  Nanoseconds nap = now < started_ ? kLongestBatch : std::clamp((now - started_) / 16, kShortestBatch, kLongestBatch);
  std::erase_if(deep_stacks_, [&](const auto& deep) { return now > deep.second + period_ + kLookoutTime; });
  for (const auto& [cpu, time] : deep_stacks_) {
    const Nanoseconds due = time + period_ + kWriteTime;
    nap = std::min(nap, due > now ? due - now : kLookoutNap);
  }
  return nap;
}

}  // namespace tarry
