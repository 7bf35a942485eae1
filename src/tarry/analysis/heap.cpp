#include <algorithm>
#include <utility>

#include <tarry/analysis/function_match.h>
#include <tarry/analysis/heap.h>
#include <tarry/base/text.h>

namespace tarry {
namespace {

bool is_allocator(const Profile& profile, const Function& function) {
  constexpr std::string_view kNames[] = {
      // C and the system.
      "malloc", "calloc", "realloc", "reallocf", "valloc", "aligned_alloc", "memalign", "posix_memalign", "strdup",
      "strndup", "malloc_zone_*", "_malloc_zone_*", "malloc_type_*", "_malloc_type_*",
      // C++.
      "operator new*", "std::*allocator::allocate", "std::*allocator_traits::allocate", "std::*__libcpp_allocate",
      "std::*__libcpp_operator_new", "std::*__allocate_at_least", "__gnu_cxx::new_allocator::allocate",
      // Rust.
      "__rust_*alloc*", "__rustc::__r*alloc*", "__rdl_*alloc*", "alloc::alloc::*", "alloc::raw_vec::*",
      "std::sys::*alloc::*",
      // Objective-C and Swift.
      "class_createInstance", "_objc_rootAlloc*", "objc_alloc*", "swift_allocObject", "swift_slowAlloc"};
  const std::string_view name = profile[function.name];
  if (profile.module_name(function.module).starts_with("libsystem_malloc") || name.starts_with("<alloc::alloc::Global"))
    return true;
  const std::string bare = bare_name(name);
  return std::ranges::any_of(kNames, [&](std::string_view pattern) { return matches_wildcards(pattern, bare); });
}

}  // namespace

std::vector<size_t> heap_metrics(const Profile& profile) {
  using namespace heap_metric;
  std::vector<size_t> indexes;
  for (const std::string_view name : {kLive, kLeaked, kPeak, kBytes, kAllocations}) {
    const auto found = std::ranges::find(profile.metrics(), name, &Metric::name);
    if (found != profile.metrics().end()) indexes.push_back(found - profile.metrics().begin());
  }
  return indexes;
}

void charge_allocator_callers(const Profile& profile, CallTree& tree) {
  std::vector<std::optional<bool>> allocators(profile.functions().end_id());
  for (const CallNodeId id : std::views::reverse(tree.nodes.ids())) {
    CallNode& node = tree.nodes[id];
    if (node.self.is_zero() || !node.caller) continue;
    const FunctionId function = profile[node.frame].function;
    std::optional<bool>& known = allocators[function.value];
    if (!known) known = is_allocator(profile, profile[function]);
    if (*known) tree.nodes[node.caller].self += std::exchange(node.self, {});
  }
}

}  // namespace tarry
