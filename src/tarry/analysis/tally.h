#pragma once

#include <functional>
#include <memory>

#include <tarry/analysis/query.h>
#include <tarry/model/call_tree.h>
#include <tarry/model/samples.h>

namespace tarry {

/// Sums the samples in a time window. Everything is kept apart by thread, as a thread may get its name only later.
class Tally final : public SampleSink {
 public:
  enum Dimension : uint8_t { ByStack, ByCpu, ByQuality, ByTime, DimensionCount };

  Tally(TimeWindow window, std::optional<Nanoseconds> bucket);
  ~Tally() override;

  void accept(const SampleBatch& batch) override;

  /// The key is a stack id, a CPU, a `StackQuality` or the number of a time step.
  using Visitor = std::function<void(ThreadId thread, uint32_t key, const Weight& weight)>;
  void visit(Dimension dimension, size_t metric, const Visitor& visitor) const;

  Weight total(size_t metric) const { return metric < totals_.size() ? totals_[metric] : Weight(); }
  /// The length of a step of `ByTime`. Steps count from the start of the window.
  Nanoseconds time_step() const { return step_; }
  /// The times of all samples, in the window or not; nothing if there was none.
  const std::optional<TimeWindow>& span() const { return span_; }

 private:
  class Cells;

  /// All of `batch` lies in the window.
  void add(const SampleBatch& batch, bool has_spans);
  void fit_steps_to(Nanoseconds time);

  TimeWindow window_;
  bool has_fixed_step_;
  Nanoseconds step_;
  std::vector<Cells> cells_;
  std::vector<Weight> totals_;
  std::optional<TimeWindow> span_;
};

}  // namespace tarry
