#pragma once

#include <cstdint>

namespace tarry {

/// `amount` times `part` over `whole`, rounded down, with no overflow on the way. Zero if `whole` is.
constexpr uint64_t scale(uint64_t amount, uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<uint64_t>(static_cast<__uint128_t>(amount) * part / whole);
}

}  // namespace tarry
