#pragma once

#include <tarry/analysis/metric_table.h>

namespace tarry {

/// The indexes of a profile's `heap_metric`s; empty if it has none.
std::vector<size_t> heap_metrics(const Profile& profile);

/// Moves the weight in allocators and their wrappers to the code that called them.
void charge_allocator_callers(const Profile& profile, CallTree& tree);

}  // namespace tarry
