#include <algorithm>

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/formats/perf/event_metrics.h>
#include <tarry/model/event_name.h>
#include <tarry/model/samples.h>

namespace tarry::perf_data {

size_t EventMetrics::add_metric(std::string name, const Event& event) {
  const char* unit = contains(name, "cycles") ? kUnitCycles : kUnitEvents;
  if (event.is_clock || name == "offcpu-time") unit = kUnitNanoseconds;
  if (std::ranges::count(profile_.metrics(), name, &Metric::name) > 0) name += fmt::format("#{}", columns_.size() + 1);
  return profile_.intern(Metric{name, unit});
}

void EventMetrics::add_metrics() {
  const std::vector<Event>& events = header_.events;
  const size_t known = columns_.size();
  for (const Event& event : std::span(events).subspan(known))
    columns_.push_back({event.is_dummy ? 0 : add_metric(event.name, event)});
  for (size_t index = known; index < events.size(); ++index) {
    const EventName name(events[index].name);
    if (events[index].is_dummy || !name.is_for_kind_of_core() || columns_[index].joined) continue;
    std::vector<std::string_view> units{name.unit};
    for (size_t later = index + 1; later < events.size(); ++later) {
      const EventName other(events[later].name);
      if (!other.is_for_kind_of_core() || other.on_any_core() != name.on_any_core() || columns_[later].joined ||
          std::ranges::count(units, other.unit) > 0)
        continue;
      units.push_back(other.unit);
      if (!columns_[index].joined) columns_[index].joined = add_metric(name.on_any_core(), events[index]);
      columns_[later].joined = columns_[index].joined;
    }
  }
  counts_.resize(profile_.metrics().size());
}

void EventMetrics::set_weight(size_t event, uint64_t weight) {
  weights_[columns_[event].own] = weight;
  if (const std::optional<size_t> joined = columns_[event].joined) weights_[*joined] = weight;
}

std::span<const uint64_t> EventMetrics::weigh(const RawSample& sample) {
  add_metrics();
  weights_.assign(profile_.metrics().size(), kNoWeight);
  set_weight(sample.event, sample.period);
  for (const auto& [id, total] : sample.counters) {
    const auto event = header_.event_of_id.find(id);
    if (event == header_.event_of_id.end() || header_.events[event->second].is_dummy) continue;
    const uint32_t thread = header_.events[event->second].is_inherited ? sample.tid : 0;
    set_weight(event->second, total - std::min(total, std::exchange(totals_[{id, thread}], total)));
  }
  ++count_;
  for (size_t metric = 0; metric < weights_.size(); ++metric) counts_[metric] += weights_[metric] != kNoWeight ? 1 : 0;
  return weights_;
}

void EventMetrics::finish() {
  add_metrics();
  for (size_t index = 0; index < columns_.size(); ++index) {
    const size_t metric = columns_[index].joined.value_or(columns_[index].own);
    if (header_.events[index].is_dummy || counts_[metric] == 0) continue;
    profile_.outline.main_metric = profile_.metrics()[metric].name;
    if (counts_[metric] == count_) return;
    profile_.outline.left_out_by_default =
        fmt::format("This leaves out {} of other events. `tarry events` lists them, and --event chooses one.",
                    format_count(count_ - counts_[metric], "sample"));
    return;
  }
}

}  // namespace tarry::perf_data
