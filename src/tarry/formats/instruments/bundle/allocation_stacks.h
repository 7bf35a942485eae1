#pragma once

#include <map>

#include <tarry/formats/instruments/bundle/files.h>

namespace tarry::instruments {

/// The stacks that a run's allocation events refer to, by id. Their addresses are leaf first, and inside their calls.
/// Throws if the bundle has none that tarry can read.
std::map<uint32_t, std::vector<uint64_t>> read_allocation_stacks(BundleFiles& files, uint64_t run);

}  // namespace tarry::instruments
