#pragma once

#include <limits>
#include <span>
#include <vector>

#include <tarry/base/time.h>
#include <tarry/model/rows.h>

namespace tarry {

/// How far a sample's stack can be trusted. The numbers are stored in `.tarry` files.
enum class StackQuality : uint8_t {
  Whole = 0,
  InferredDeep = 1,     ///< Its outer part was read from the running thread just after the sample.
  InferredNoRules = 2,  ///< A caller was found without unwind tables.
  CutDeep = 3,          ///< Deeper than the copy, and the rest could not be read in time.
  CutNoRules = 4,       ///< It passes through code without usable unwind tables.
  InferredFrame = 5,    ///< A blocked thread's frame pointer was found by searching its stack.
};
constexpr size_t kStackQualityCount = 6;

constexpr uint32_t kUnknownCpu = std::numeric_limits<uint32_t>::max();
/// The weight of a sample in a metric that it does not measure.
constexpr uint64_t kNoWeight = std::numeric_limits<uint64_t>::max();

[[noreturn]] void fail_weights_overflow();
inline void add_weight(uint64_t& sum, uint64_t weight) {
  if (weight >= kNoWeight - sum) fail_weights_overflow();
  sum += weight;
}

struct Sample {
  Nanoseconds time = 0;  ///< Since the start of the run.
  ThreadId thread;
  uint32_t cpu = kUnknownCpu;
  StackId stack;  ///< Weight without a stack still counts in totals.
  /// How many observations this stands for: more than one in summed input, zero for weight known by other means.
  uint32_t count = 1;
  StackQuality quality = StackQuality::Whole;
  /// A sample with a duration is a span: its weights and count are spread evenly over that long from `time` on.
  Nanoseconds duration = 0;

  Nanoseconds last_moment() const { return duration == 0 ? time : time + duration - 1; }
  /// How much of `amount` lies from `from` up to `until`. The parts of adjoining windows add up exactly.
  uint64_t part_of(uint64_t amount, Nanoseconds from, Nanoseconds until) const;
};

/// A weight that replaces the earlier one of its thread, stack and metric, as that of live bytes does. The last ones
/// become samples, all at the latest time of their metric.
struct Level {
  Sample sample;
  size_t metric = 0;
  uint64_t weight = 0;
};

class SampleSink;

/// Samples, and one column of weights for each metric of the profile.
class SampleBatch {
 public:
  /// Metrics beyond `weights` get `kNoWeight`.
  void add(const Sample& sample, std::span<const uint64_t> weights);
  void add(const Sample& sample, uint64_t weight) { add(sample, {&weight, 1}); }

  bool is_full() const { return samples_.size() >= 4096; }
  /// Hands the samples to `sink` and empties the batch.
  void flush_to(SampleSink& sink);
  void flush_if_full(SampleSink& sink) {
    if (is_full()) flush_to(sink);
  }

  /// The samples from `from` up to `until`, with spans cut to fit.
  SampleBatch within(Nanoseconds from, Nanoseconds until) const;

  size_t size() const { return samples_.size(); }
  const std::vector<Sample>& samples() const { return samples_; }
  const std::vector<std::vector<uint64_t>>& weights() const { return weights_; }

 private:
  std::vector<Sample> samples_;
  std::vector<std::vector<uint64_t>> weights_;
};

/// Takes the samples that a reader finds. They are not kept, so memory follows distinct stacks and not events.
class SampleSink {
 public:
  virtual ~SampleSink() = default;
  /// Every id in `batch` is already in the profile's tables.
  virtual void accept(const SampleBatch& batch) = 0;
};

}  // namespace tarry
