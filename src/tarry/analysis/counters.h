#pragma once

#include <tarry/analysis/metric_table.h>

namespace tarry {

/// One counter set against another.
struct Ratio {
  std::string name;
  size_t numerator = 0;
  size_t denominator = 0;
  double scale = 1;

  /// Nothing where the denominator is zero.
  std::optional<double> of(const std::vector<uint64_t>& values) const;
};

/// Instructions per cycle, and misses for each thousand instructions or else cycles, as far as `metrics` have them.
std::vector<Ratio> find_ratios(const std::vector<Metric>& metrics);

}  // namespace tarry
