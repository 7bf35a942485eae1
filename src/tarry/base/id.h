#pragma once

#include <compare>
#include <cstdint>

namespace tarry {

/// The index of a row in the table of `Row`. Zero means none.
template <class Row>
struct Id {
  uint32_t value = 0;

  explicit constexpr operator bool() const { return value != 0; }
  constexpr auto operator<=>(const Id&) const = default;
};

/// Two 32-bit values as one hash key.
constexpr uint64_t pack(uint32_t high, uint32_t low) { return uint64_t{high} << 32U | low; }
constexpr uint32_t high_half(uint64_t packed) { return static_cast<uint32_t>(packed >> 32U); }
constexpr uint32_t low_half(uint64_t packed) { return static_cast<uint32_t>(packed); }

}  // namespace tarry
