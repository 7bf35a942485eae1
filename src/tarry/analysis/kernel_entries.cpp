#include <set>

#include <tarry/analysis/kernel_entries.h>

namespace tarry {

std::optional<KernelEntries> find_kernel_entries(const Profile& profile, const CallTree& tree,
                                                 const FunctionSet& functions) {
  const auto is_kernel = [&](FunctionId id) { return profile[profile[id].module].kind == ModuleKind::Kernel; };
  if (functions.empty() || !is_kernel(functions.members().front())) return std::nullopt;

  CallTree entries{tree.metric};
  std::set<FunctionId> entered_from;
  std::vector<CallNodeId> entry_of(tree.nodes.end_id());
  std::vector<bool> is_beneath(tree.nodes.end_id());
  for (const CallNodeId id : tree.nodes.ids()) {
    const CallNode& node = tree.nodes[id];
    const FunctionId function = profile[node.frame].function;
    entries.nodes.add({node.caller, node.location, node.frame, node.is_inlined});
    const CallNodeId entry = entry_of[id.value] = is_kernel(function) ? entry_of[node.caller.value] : id;
    is_beneath[id.value] = is_beneath[node.caller.value] || functions.contains(function);
    if (!is_beneath[id.value] || !entry || node.self.is_zero()) continue;
    entries.nodes[entry].self += node.self;
    entered_from.insert(profile[profile.outermost(tree.nodes[entry].frame)].function);
  }
  if (entered_from.empty()) return std::nullopt;
  entries.add_up_totals();
  return KernelEntries{std::move(entries), FunctionSet({entered_from.begin(), entered_from.end()})};
}

}  // namespace tarry
