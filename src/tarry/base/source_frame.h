#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tarry {

/// A function and the position in it, as a binary or a trace tells them.
struct SourceFrame {
  std::string function;  ///< Demangled.
  std::string function_file;
  uint32_t function_line = 0;
  std::string file;
  uint32_t line = 0;
  /// False if the name is made from an address.
  bool has_symbol = true;
  /// Tells apart functions whose names do not: GCC's lambdas, and the instances of a generic Rust function.
  uint64_t variant = 0;

  bool operator==(const SourceFrame&) const = default;
};

/// Outermost first: each frame is inlined into the one before it.
using InlineChain = std::vector<SourceFrame>;

}  // namespace tarry
