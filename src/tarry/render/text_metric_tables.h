#pragma once

#include <tarry/analysis/counters.h>
#include <tarry/render/terminal.h>

namespace tarry {

/// A column for each metric and ratio, under a line of totals. `name_header` says what a row is.
std::string render_metric_table(const MetricTable& table, const std::vector<Ratio>& ratios,
                                std::string_view name_header, const Terminal& terminal);

}  // namespace tarry
