#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tarry {

/// A function and the position in it, as a binary tells them.
struct SourceFrame {
  std::string function;  ///< Demangled.
  std::string function_file;
  uint32_t function_line = 0;
  std::string file;
  uint32_t line = 0;
  /// False if the name is made from an address.
  bool has_symbol = true;

  bool operator==(const SourceFrame&) const = default;
};

/// Outermost first: each frame is inlined into the one before it.
using InlineChain = std::vector<SourceFrame>;

}  // namespace tarry
