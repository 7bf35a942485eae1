#include <algorithm>

#include <tarry/record/heap/heap_ledger.h>

namespace tarry {

HeapLedger::HeapLedger(LiveProfile& live, const Metrics& metrics) : live_(live) {
  const auto intern = [&](const char* name, const char* unit) {
    return name != nullptr ? std::optional(live.profile.intern(Metric{name, unit})) : std::nullopt;
  };
  for (size_t level = 0; level < LevelCount; ++level) level_metrics_[level] = intern(metrics.levels[level], kUnitBytes);
  bytes_metric_ = intern(metrics.bytes, kUnitBytes);
  allocations_metric_ = intern(metrics.allocations, kUnitCount);
  short_lived_metric_ = intern(metrics.short_lived, kUnitCount);
}

uint32_t HeapLedger::site_for(ThreadId thread, const CapturedStack& stack) {
  const uint64_t key = pack(thread.value, stack.stack.value);
  const auto [entry, is_new] = site_indexes_.try_emplace(key, sites_.size());
  if (is_new) sites_.push_back({.thread = thread, .stack = stack});
  return entry->second;
}

void HeapLedger::note_peak() {
  is_at_peak_ = false;
  for (const uint32_t index : changed_since_peak_) {
    Site& site = touch(index);
    site.levels[Peak] = site.held;
    site.changed_since_peak = false;
  }
  changed_since_peak_.clear();
}

void HeapLedger::flush(Nanoseconds time) {
  if (is_at_peak_) note_peak();
  for (const uint32_t index : changed_since_flush_) flush_site(sites_[index], time);
  changed_since_flush_.clear();
}

void HeapLedger::flush_site(Site& site, Nanoseconds time) {
  site.changed_since_flush = false;
  if (const HeapAmount before = std::exchange(site.flushed_allocated, site.allocated); before != site.allocated) {
    add_sample(site, site.allocated.blocks() - before.blocks(), allocations_metric_,
               site.allocated.bytes - before.bytes);
  }
  const uint64_t short_lived = std::max(HeapAmount{0, site.short_lived}.blocks(), site.flushed_short_lived);
  if (const uint64_t count = short_lived - std::exchange(site.flushed_short_lived, short_lived); count > 0) {
    add_sample(site, count, short_lived_metric_, kNoWeight);
  }
  for (size_t level = 0; level < LevelCount; ++level) {
    const HeapAmount amount = site.levels[level] + (level == Live ? site.held : HeapAmount());
    if (!level_metrics_[level] || std::exchange(site.flushed_levels[level], amount) == amount) continue;
    const auto count = static_cast<uint32_t>(std::min<uint64_t>(amount.blocks(), UINT32_MAX));
    live_.levels.push_back(
        {{level == Peak ? peak_time_ : time, site.thread, kUnknownCpu, site.stack.stack, count, site.stack.quality},
         *level_metrics_[level],
         amount.bytes});
  }
}

void HeapLedger::add_sample(const Site& site, uint64_t count, std::optional<size_t> counted, uint64_t bytes) {
  weights_.assign(live_.profile.metrics().size(), kNoWeight);
  weights_[*bytes_metric_] = bytes;
  if (counted) weights_[*counted] = count;
  live_.samples.add({site.last_allocation, site.thread, kUnknownCpu, site.stack.stack, static_cast<uint32_t>(count),
                     site.stack.quality},
                    weights_);
}

}  // namespace tarry
