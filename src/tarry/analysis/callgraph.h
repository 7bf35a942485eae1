#pragma once

#include <tarry/analysis/function_tree.h>
#include <tarry/analysis/selection.h>

namespace tarry {

struct CallgraphOptions {
  std::string function;
  bool tree = false;
  /// Makes the tree run from the leaves, or from `function`, to the callers.
  bool invert = false;
  bool inlines = true;
  size_t top = 25;
};

/// A function and its neighbours. A neighbour's total is the weight of the stacks in which the two are adjacent.
struct Neighbourhood {
  Row function;
  Ranking callers;
  Ranking callees;
};

struct Callgraph {
  /// All functions by total weight; empty if one was chosen.
  Ranking functions;
  std::optional<Neighbourhood> focus;
  std::optional<FunctionTree> tree;
};

Callgraph find_callgraph(const Profile& profile, const Selection& selection, const CallgraphOptions& options,
                         Diagnostics& diagnostics);

/// One row for all of `functions` together. Nothing, with an error in `diagnostics`, if they have no weight in `tree`.
std::optional<Row> combined_row(const Profile& profile, const CallTree& tree, const FunctionSet& functions,
                                Diagnostics& diagnostics);

}  // namespace tarry
