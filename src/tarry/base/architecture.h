#pragma once

#include <cstdint>
#include <string_view>

namespace tarry {

/// The numbers are stored in `.tarry` files.
enum class Architecture : uint8_t { Other = 0, X64 = 1, Arm64 = 2 };

constexpr std::string_view name_of(Architecture architecture) {
  switch (architecture) {
    case Architecture::X64:
      return "x86-64";
    case Architecture::Arm64:
      return "arm64";
    default:
      return "other";
  }
}

}  // namespace tarry
