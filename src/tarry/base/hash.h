#pragma once

#include <cstddef>
#include <cstdint>

namespace tarry {

/// Spreads a key over all bits. Open-addressed tables need this: ids and addresses differ in few bits.
constexpr uint64_t mix(uint64_t key) {
  key = (key ^ (key >> 32U)) * 0x9E3779B97F4A7C15ULL;
  return key ^ (key >> 29U);
}

constexpr uint64_t mix(uint64_t first, uint64_t second) { return mix(mix(first) + second); }

struct MixHash {
  size_t operator()(uint64_t key) const { return mix(key); }
};

}  // namespace tarry
