#include <algorithm>

#include <tarry/base/error.h>
#include <tarry/base/scale.h>
#include <tarry/model/samples.h>

namespace tarry {

void fail_weights_overflow() { fail("the weights add up to more than 64 bits can hold", ErrorKind::Limit); }

uint64_t Sample::part_of(uint64_t amount, Nanoseconds from, Nanoseconds until) const {
  if (time >= from && last_moment() < until) return amount;
  if (duration == 0) return 0;
  const auto before = [&](Nanoseconds moment) {
    return scale(amount, std::clamp(moment, time, time + duration) - time, duration);
  };
  return before(until) - before(from);
}

SampleBatch SampleBatch::within(Nanoseconds from, Nanoseconds until) const {
  SampleBatch inside;
  inside.weights_.resize(weights_.size());
  for (size_t row = 0; row < size(); ++row) {
    const Sample& whole = samples_[row];
    if (whole.last_moment() < from || whole.time >= until) continue;
    Sample& cut = inside.samples_.emplace_back(whole);
    cut.time = std::max(whole.time, from);
    cut.count = static_cast<uint32_t>(whole.part_of(whole.count, from, until));
    if (whole.duration != 0) cut.duration = std::min(whole.time + whole.duration, until) - cut.time;
    for (size_t metric = 0; metric < weights_.size(); ++metric) {
      const uint64_t weight = weights_[metric][row];
      inside.weights_[metric].push_back(weight == kNoWeight ? weight : whole.part_of(weight, from, until));
    }
  }
  return inside;
}

void SampleBatch::add(const Sample& sample, std::span<const uint64_t> weights) {
  while (weights_.size() < weights.size()) weights_.emplace_back(samples_.size(), kNoWeight);
  samples_.push_back(sample);
  for (size_t metric = 0; metric < weights_.size(); ++metric) {
    weights_[metric].push_back(metric < weights.size() ? weights[metric] : kNoWeight);
  }
}

void SampleBatch::flush_to(SampleSink& sink) {
  if (!samples_.empty()) sink.accept(*this);
  samples_.clear();
  for (std::vector<uint64_t>& column : weights_) column.clear();
}

}  // namespace tarry
