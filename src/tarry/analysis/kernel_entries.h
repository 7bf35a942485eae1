#pragma once

#include <tarry/analysis/function_match.h>
#include <tarry/model/call_tree.h>

namespace tarry {

/// The kernel's code cannot be shown, but the program's instructions that lead into it can: its system calls and the
/// accesses that fault.
struct KernelEntries {
  /// Holds only the weight under the kernel functions, as self weight of the last frame before the kernel.
  CallTree tree;
  /// The functions of those frames.
  FunctionSet functions;
};

/// Nothing unless `functions` are in the kernel and are entered from a known place.
std::optional<KernelEntries> find_kernel_entries(const Profile& profile, const CallTree& tree,
                                                 const FunctionSet& functions);

}  // namespace tarry
