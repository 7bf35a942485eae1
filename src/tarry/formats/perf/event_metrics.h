#pragma once

#include <tarry/formats/perf/records.h>
#include <tarry/model/profile.h>

namespace tarry::perf_data {

/// Makes a metric of each event, and one more for those that differ only by the kind of core. Weighs the samples.
class EventMetrics {
 public:
  EventMetrics(const Header& header, Profile& profile) : header_(header), profile_(profile) {}

  /// By metric. It holds until the next call.
  std::span<const uint64_t> weigh(const RawSample& sample);
  /// Chooses the metric that reports show first.
  void finish();

 private:
  struct Columns {
    size_t own = 0;
    std::optional<size_t> joined;
  };

  /// In a pipe the names come after the events, but before the samples.
  void add_metrics();
  size_t add_metric(std::string name, const Event& event);
  void set_weight(size_t event, uint64_t weight);

  const Header& header_;
  Profile& profile_;
  /// By event.
  std::vector<Columns> columns_;
  /// The last reading of each counter, by its id, and for one that threads inherit also by the thread.
  std::map<std::pair<uint64_t, uint32_t>, uint64_t> totals_;
  std::vector<uint64_t> weights_;
  /// By metric.
  std::vector<uint64_t> counts_;
  uint64_t count_ = 0;
};

}  // namespace tarry::perf_data
