#pragma once

#include <tarry/analysis/selection.h>

namespace tarry {

/// What a profile holds. Weights are in the selection's metric, and each list is heaviest first.
struct Contents {
  struct ProcessEntry {
    ProcessId process;
    Weight weight;
    size_t threads = 0;
  };

  std::vector<ProcessEntry> processes;
  std::vector<std::pair<ThreadId, Weight>> threads;
  /// Self weights.
  std::vector<std::pair<ModuleId, Weight>> modules;
};

Contents list_contents(const Profile& profile, const Selection& selection);

struct MetricTotal {
  Metric metric;
  Weight total;
};

/// Every metric, in order of index, over the threads and window of `query`.
std::vector<MetricTotal> list_metrics(const Profile& profile, const Tally& tally, const Query& query);

}  // namespace tarry
