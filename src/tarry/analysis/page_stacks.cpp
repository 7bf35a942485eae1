#include <algorithm>

#include <tarry/analysis/call_tree_builder.h>
#include <tarry/analysis/heap.h>
#include <tarry/analysis/page_stacks.h>
#include <tarry/base/text.h>

namespace tarry {
namespace {

constexpr double kHeatOfMetric = 1e12;

PageState state_of_stack(const Profile& profile, StackId stack) {
  const Function& leaf = profile.leaf_of(stack);
  const std::string_view name = profile[leaf.name];
  if (name == marker::kRunnable) return PageState::Runnable;
  if (name.starts_with(marker::kBlockedPrefix)) {
    const std::string_view cause = name.substr(marker::kBlockedPrefix.size());
    for (const char* kind : {"lock", "condition", "join", "semaphore", "barrier", "channel", "futex"}) {
      if (cause.starts_with(kind)) return PageState::OnThread;
    }
    return cause.starts_with("sleep") ? PageState::Asleep : PageState::OtherWait;
  }
  const bool is_in_kernel = name == marker::kKernel || profile[leaf.module].kind == ModuleKind::Kernel;
  return is_in_kernel ? PageState::InKernel : PageState::Running;
}

StackId stack_of_stackless_weight(const Profile& profile) {
  for (const StackId id : std::views::reverse(profile.stacks().ids())) {
    if (!profile[id].caller && profile.function_name(profile[id].location) == marker::kNoStack) return id;
  }
  return {};
}

/// Gives every node some weight, and sees which of them lose it.
std::vector<bool> find_allocator_nodes(const Profile& profile, CallTree tree) {
  for (const CallNodeId id : tree.nodes.ids()) tree.nodes[id].self = {1, 1};
  charge_allocator_callers(profile, tree);
  std::vector<bool> in_allocator(tree.nodes.end_id());
  for (const CallNodeId id : tree.nodes.ids()) in_allocator[id.value] = tree.nodes[id].self.is_zero();
  return in_allocator;
}

}  // namespace

PageStacks gather_stacks(const Profile& profile, const Tally& tally, const Query& query,
                         const std::vector<size_t>& metrics) {
  Diagnostics reported_before;
  const FunctionSet root =
      query.root.empty() ? FunctionSet() : match_function(profile, query.root, query.inlines, reported_before);
  const std::vector<bool> is_chosen = choose_threads(profile, query);
  const StackId no_stack = stack_of_stackless_weight(profile);

  PageStacks stacks{.keys = std::vector<uint64_t>(profile.stacks().end_id())};
  CallTreeBuilder builder(profile, query, root);
  bool has_heap = false;
  for (const size_t metric : metrics) {
    CellGrid grid(0, 1);
    tally.visit(Tally::ByStack, metric, [&](ThreadId thread, uint32_t key, const Weight& weight) {
      if (!is_chosen[thread.value]) return;
      const StackId stack = key != 0 ? StackId{key} : no_stack;
      const auto heat = static_cast<uint64_t>(kHeatOfMetric * share(weight.value, tally.total(metric).value));
      const CallNodeId node = builder.add(stack, {heat, 1});
      if (!node) return;
      stacks.keys[key] = pack(node.value, static_cast<uint32_t>(state_of_stack(profile, stack)));
      grid.add(0, {.thread = thread}, stacks.keys[key], weight);
    });
    std::vector<PageCell> cells = grid.cells_of(0);
    if (cells.empty()) continue;
    stacks.series.push_back({metric, std::move(cells)});
    has_heap |= is_heap_metric(profile.metrics()[metric]);
  }
  stacks.tree = std::move(builder).finish({});
  if (has_heap) stacks.in_allocator = find_allocator_nodes(profile, stacks.tree);
  return stacks;
}

}  // namespace tarry
