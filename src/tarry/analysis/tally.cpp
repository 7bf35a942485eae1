#include <algorithm>

#include <fmt/core.h>

#include <tarry/analysis/tally.h>
#include <tarry/analysis/time_steps.h>
#include <tarry/base/error.h>
#include <tarry/base/integer_map.h>
#include <tarry/base/text.h>

namespace tarry {
namespace {

constexpr uint64_t kMostFixedSteps = 100'000;
/// Past this many, steps are made ten times as long.
constexpr uint64_t kMostChosenSteps = 500;

}  // namespace

/// A weight in each metric for each thread and key.
class Tally::Cells {
 public:
  uint32_t index_of(uint64_t key) {
    if (keys_.empty() || keys_[last_] != key) {
      last_ = indexes_.try_emplace(key, static_cast<uint32_t>(keys_.size())).first->second;
      if (last_ == keys_.size()) keys_.push_back(key);
    }
    return last_;
  }

  /// By index. It holds until the next new key.
  std::span<Weight> sums_of(size_t metric) {
    if (metric >= weights_.size()) weights_.resize(metric + 1);
    weights_[metric].resize(keys_.size());
    return weights_[metric];
  }

  void visit(size_t metric, const Visitor& visitor) const {
    for (size_t index = 0; metric < weights_.size() && index < weights_[metric].size(); ++index) {
      const Weight& weight = weights_[metric][index];
      if (!weight.is_zero()) visitor({high_half(keys_[index])}, low_half(keys_[index]), weight);
    }
  }

  Cells with_keys_divided_by(uint32_t divisor) const {
    Cells merged;
    for (size_t metric = 0; metric < weights_.size(); ++metric) {
      visit(metric, [&](ThreadId thread, uint32_t key, const Weight& weight) {
        const uint32_t index = merged.index_of(pack(thread.value, key / divisor));
        merged.sums_of(metric)[index] += weight;
      });
    }
    return merged;
  }

 private:
  IntegerMap<uint32_t> indexes_;
  std::vector<uint64_t> keys_;
  std::vector<std::vector<Weight>> weights_;
  uint32_t last_ = 0;
};

Tally::Tally(TimeWindow window, std::optional<Nanoseconds> bucket)
    : window_(window),
      has_fixed_step_(bucket.has_value()),
      step_(std::max<Nanoseconds>(bucket.value_or(kMillisecond), 1)),
      cells_(DimensionCount) {}

Tally::~Tally() = default;

void Tally::accept(const SampleBatch& batch) {
  if (batch.size() == 0) return;
  TimeWindow covered{batch.samples().front().time, 0};
  bool has_spans = false;
  for (const Sample& sample : batch.samples()) {
    covered = {std::min(covered.start, sample.time), std::max(covered.end, sample.last_moment())};
    has_spans |= sample.duration != 0;
  }
  span_ = span_ ? TimeWindow{std::min(span_->start, covered.start), std::max(span_->end, covered.end)} : covered;
  if (covered.start >= window_.start && covered.end < window_.end) return add(batch, has_spans);
  if (covered.end >= window_.start && covered.start < window_.end)
    add(batch.within(window_.start, window_.end), has_spans);
}

// Each pass is a short loop, so that the processor can wait for many of its cache misses at once.
void Tally::add(const SampleBatch& batch, bool has_spans) {
  const std::vector<Sample>& samples = batch.samples();
  Nanoseconds latest = window_.start;
  for (const Sample& sample : samples) latest = std::max(latest, sample.last_moment());
  fit_steps_to(latest);

  const auto for_each_weight = [&](size_t metric, const auto& take) {
    for (size_t row = 0; row < samples.size(); ++row) {
      const Weight weight{batch.weights()[metric][row], samples[row].count};
      if (weight.value != kNoWeight) take(row, weight);
    }
  };
  std::vector<uint32_t> indexes(samples.size());
  const auto add_by = [&](Dimension dimension, const auto& key_of) {
    Cells& cells = cells_[dimension];
    for (size_t row = 0; row < samples.size(); ++row)
      indexes[row] = cells.index_of(pack(samples[row].thread.value, static_cast<uint32_t>(key_of(samples[row]))));
    for (size_t metric = 0; metric < batch.weights().size(); ++metric) {
      const std::span<Weight> sums = cells.sums_of(metric);
      for_each_weight(metric, [&](size_t row, const Weight& weight) { sums[indexes[row]] += weight; });
    }
  };

  totals_.resize(std::max(totals_.size(), batch.weights().size()));
  for (size_t metric = 0; metric < batch.weights().size(); ++metric) {
    for_each_weight(metric, [&](size_t /*row*/, const Weight& weight) {
      add_weight(totals_[metric].value, weight.value);
      totals_[metric].samples += weight.samples;
    });
  }
  add_by(ByStack, [](const Sample& sample) { return sample.stack.value; });
  add_by(ByCpu, [](const Sample& sample) { return sample.cpu; });
  add_by(ByQuality, [](const Sample& sample) { return sample.quality; });
  if (!has_spans) return add_by(ByTime, [&](const Sample& sample) { return (sample.time - window_.start) / step_; });

  Cells& steps = cells_[ByTime];
  for (size_t metric = 0; metric < batch.weights().size(); ++metric) {
    for_each_weight(metric, [&](size_t row, const Weight& weight) {
      cut_into_steps(samples[row], weight, window_.start, step_, [&](uint64_t step, const Weight& part) {
        const uint32_t index = steps.index_of(pack(samples[row].thread.value, static_cast<uint32_t>(step)));
        steps.sums_of(metric)[index] += part;
      });
    });
  }
}

void Tally::fit_steps_to(Nanoseconds time) {
  const Nanoseconds offset = time - window_.start;
  if (has_fixed_step_ && offset / step_ >= kMostFixedSteps) {
    fail(fmt::format("the timeline would have more than {} steps. Raise --bucket-ms, or narrow --window-ms.",
                     format_count(kMostFixedSteps)),
         ErrorKind::Usage);
  }
  while (!has_fixed_step_ && offset / step_ >= kMostChosenSteps) {
    step_ *= 10;
    cells_[ByTime] = cells_[ByTime].with_keys_divided_by(10);
  }
}

void Tally::visit(Dimension dimension, size_t metric, const Visitor& visitor) const {
  cells_[dimension].visit(metric, visitor);
}

}  // namespace tarry
