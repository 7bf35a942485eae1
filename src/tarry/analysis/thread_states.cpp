#include <algorithm>

#include <tarry/analysis/thread_states.h>
#include <tarry/base/text.h>
#include <tarry/model/runtime_code.h>

namespace tarry {
namespace {

/// A thread that is active for less than this share of its time is parked.
constexpr double kParked = 0.01;

using WaitPlace = std::pair<std::string_view, std::string_view>;

/// The innermost function outside the language's runtime.
std::string_view waiting_function(const Profile& profile, StackId stack) {
  for (; stack; stack = profile[stack].caller) {
    for (FrameId frame = profile[profile[stack].location].frame; frame; frame = profile[frame].inlined_into) {
      const Function& function = profile[profile[frame].function];
      if (!is_runtime_code(profile, function)) return profile[function.name];
    }
  }
  return {};
}

}  // namespace

std::vector<ThreadStates> find_thread_states(const Profile& profile, const Tally& tally, const Query& query,
                                             const Selection& selection) {
  if (selection.tree.metric.name != kWallTime || !query.root.empty()) return {};
  std::map<ThreadId, ThreadStates> threads;
  std::map<ThreadId, std::map<WaitPlace, Nanoseconds>> waits;
  tally.visit(Tally::ByStack, selection.metric, [&](ThreadId thread, uint32_t key, const Weight& weight) {
    if (!selection.threads.contains(thread)) return;
    const StackId stack{key};
    std::string_view leaf = profile[profile.leaf_of(stack).name];
    if (leaf.starts_with(marker::kBlockedPrefix) && leaf.ends_with(']')) {
      leaf.remove_prefix(marker::kBlockedPrefix.size());
      leaf.remove_suffix(1);
      threads[thread].blocked += weight.value;
      waits[thread][{leaf, waiting_function(profile, stack)}] += weight.value;
    } else {
      (leaf == marker::kRunnable ? threads[thread].runnable : threads[thread].running) += weight.value;
    }
  });

  // Another tool's wall time need not say whether a thread ran.
  const auto has_waited = [](const auto& entry) { return entry.second.running < entry.second.total(); };
  if (profile.run.requested_rate == 0 && std::ranges::none_of(threads, has_waited)) return {};

  std::vector<ThreadStates> rows;
  std::vector<std::map<WaitPlace, Nanoseconds>> waits_of_rows;
  std::map<std::pair<std::string_view, WaitPlace>, size_t> parked;
  for (auto& [id, states] : threads) {
    const auto longest = std::ranges::max_element(waits[id], {}, [](const auto& wait) { return wait.second; });
    const WaitPlace place = longest != waits[id].end() ? longest->first : WaitPlace();
    const std::string_view name = profile[profile.threads[id].name];
    const bool is_parked = share(states.running + states.runnable, states.total()) < kParked;
    const size_t index = is_parked ? parked.try_emplace({name, place}, rows.size()).first->second : rows.size();
    if (index == rows.size()) {
      rows.push_back({.name = name});
      waits_of_rows.emplace_back();
    }
    ThreadStates& row = rows[index];
    row.tids.push_back(profile.threads[id].tid);
    row.running += states.running;
    row.runnable += states.runnable;
    row.blocked += states.blocked;
    for (const auto& [where, total] : waits[id]) waits_of_rows[index][where] += total;
  }
  for (size_t index = 0; index < rows.size(); ++index) {
    std::vector<ThreadStates::Reason>& reasons = rows[index].reasons;
    for (const auto& [where, total] : waits_of_rows[index]) reasons.push_back({where.first, where.second, total});
    std::ranges::stable_sort(reasons, std::greater(), &ThreadStates::Reason::total);
  }
  std::ranges::stable_sort(rows, std::greater(), [](const ThreadStates& row) { return row.running / row.tids.size(); });
  return rows;
}

}  // namespace tarry
