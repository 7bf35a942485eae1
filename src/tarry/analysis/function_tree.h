#pragma once

#include <tarry/analysis/function_match.h>
#include <tarry/analysis/row.h>

namespace tarry {

/// Call paths by function. A function that calls itself directly is one line.
struct FunctionTree {
  struct Line {
    Row row;
    uint32_t depth = 0;
    bool is_recursive = false;
  };

  /// Depth first, heaviest first.
  std::vector<Line> lines;
  bool is_inverted = false;
  /// Whether lighter paths were left out.
  bool is_pruned = false;
};

/// The `top` heaviest nodes. With a `focus`, paths start at its outermost call, or if inverted at its innermost.
FunctionTree grow_function_tree(const Profile& profile, const CallTree& tree, const FunctionSet& focus, bool invert,
                                size_t top);

}  // namespace tarry
