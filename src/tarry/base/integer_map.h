#pragma once

#include <tsl/robin_map.h>

#include <tarry/base/hash.h>

namespace tarry {

/// A fast map from an address or packed ids. Inserting invalidates references. Include it from source files only.
template <class Value>
using IntegerMap = tsl::robin_map<uint64_t, Value, MixHash>;

}  // namespace tarry
