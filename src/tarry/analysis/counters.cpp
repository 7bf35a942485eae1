#include <algorithm>

#include <tarry/analysis/counters.h>
#include <tarry/analysis/function_match.h>
#include <tarry/base/text.h>
#include <tarry/model/event_name.h>

namespace tarry {
namespace {

/// Each vendor has its own names.
std::optional<size_t> find_counter(const std::vector<Metric>& metrics,
                                   std::initializer_list<std::string_view> patterns) {
  for (const bool allows_unit : {false, true}) {
    for (const std::string_view pattern : patterns) {
      for (size_t index = 0; index < metrics.size(); ++index) {
        const EventName name(metrics[index].name);
        if (metrics[index].unit != kUnitCount && (allows_unit || name.unit.empty()) &&
            matches_wildcards(pattern, lower_case(name.event)))
          return index;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> Ratio::of(const std::vector<uint64_t>& values) const {
  return values[denominator] != 0 ? std::optional(scale * share(values[numerator], values[denominator])) : std::nullopt;
}

std::vector<Ratio> find_ratios(const std::vector<Metric>& metrics) {
  const auto cycles =
      find_counter(metrics, {"cycles", "cycle", "fixed_cycles", "core_active_cycle", "cpu_clk_unhalted.thread*"});
  const auto instructions =
      find_counter(metrics, {"instructions", "fixed_instructions", "inst_all", "inst_retired.any*"});
  std::vector<Ratio> ratios;
  if (cycles && instructions) ratios.push_back({"instructions/cycle", *instructions, *cycles});
  const std::optional<size_t> base = instructions ? instructions : cycles;
  for (size_t index = 0; base && index < metrics.size(); ++index) {
    const std::string name = lower_case(metrics[index].name);
    // A count of samples is not a count of events.
    if (metrics[index].unit == kUnitEvents && (contains(name, "miss") || contains(name, "mispred"))) {
      ratios.push_back({metrics[index].name + (instructions ? "/1k instructions" : "/1k cycles"), index, *base, 1000});
    }
  }
  std::erase_if(ratios, [&](const Ratio& ratio) {
    return !EventName(metrics[ratio.numerator].name).has_scope_of(EventName(metrics[ratio.denominator].name));
  });
  return ratios;
}

}  // namespace tarry
