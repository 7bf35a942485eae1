#include <algorithm>
#include <list>

#include <tarry/record/ledger/process_totals.h>

namespace tarry {
namespace {

/// A smaller difference is within the noise of two clocks.
constexpr uint64_t kSmallestMissingPart = 100;
/// What a small process can take after the last look at it.
constexpr Nanoseconds kLongestExit = 4 * kMillisecond;

}  // namespace

ProcessTotals::Account& ProcessTotals::operator[](ProcessId process) {
  if (process.value >= accounts_.size()) accounts_.resize(process.value + 1);
  return accounts_[process.value];
}

/// Zero stands for none. Where a pid was used again, the parent is the first that did not end long before.
std::vector<size_t> ProcessTotals::find_parents() const {
  std::map<std::pair<uint64_t, Nanoseconds>, size_t> by_pid;
  for (size_t index = 1; index < accounts_.size(); ++index) {
    if (accounts_[index].ended_at != 0) by_pid[{accounts_[index].pid, accounts_[index].ended_at + kSecond}] = index;
  }
  std::vector<size_t> parents(accounts_.size());
  for (size_t index = 1; index < accounts_.size(); ++index) {
    const Account& child = accounts_[index];
    const auto found = by_pid.lower_bound({child.parent, child.ended_at});
    if (child.ended_at != 0 && found != by_pid.end() && found->first.first == child.parent)
      parents[index] = found->second;
  }
  return parents;
}

void ProcessTotals::find_missing(const Charge& charge, const Charge& charge_unseen_children) const {
  struct Subtree {
    size_t open_children = 0;
    Nanoseconds explained = 0;
    std::list<size_t> sharers;
  };
  const std::vector<size_t> parents = find_parents();
  std::vector<Subtree> trees(accounts_.size());
  std::vector<Nanoseconds> missing(accounts_.size());
  for (const size_t parent : parents) ++trees[parent].open_children;
  std::vector<size_t> ready;
  for (size_t index = 1; index < accounts_.size(); ++index) {
    if (trees[index].open_children == 0) ready.push_back(index);
  }
  while (!ready.empty()) {
    const size_t index = ready.back();
    ready.pop_back();
    const Account& account = accounts_[index];
    Subtree& tree = trees[index];
    if (account.own_total > account.charged + account.charged / kSmallestMissingPart)
      missing[index] = account.own_total - account.charged;
    tree.explained += account.charged + missing[index];
    if (account.thread) tree.sharers.push_back(index);
    if (account.total && !tree.sharers.empty()) {
      const Nanoseconds rest = *account.total - std::min(*account.total, tree.explained);
      // Where one child was found only by looking for it, others may have come and gone between the looks.
      const bool may_have_unseen = std::ranges::any_of(
          tree.sharers, [&](size_t sharer) { return sharer != index && !accounts_[sharer].is_sampled; });
      Nanoseconds left = rest > *account.total / kSmallestMissingPart ? rest : 0;
      const Nanoseconds even = left / tree.sharers.size();
      for (const size_t sharer : tree.sharers) {
        const Nanoseconds part = may_have_unseen ? std::min(even, kLongestExit + accounts_[sharer].charged / 10) : even;
        missing[sharer] += part;
        left -= part;
      }
      if (left > kLongestExit && account.is_kept) charge_unseen_children(account, left);
      tree.explained += rest;
      tree.sharers.clear();
    }
    Subtree& above = trees[parents[index]];
    above.explained += tree.explained;
    above.sharers.splice(above.sharers.end(), tree.sharers);
    if (parents[index] != 0 && --above.open_children == 0) ready.push_back(parents[index]);
  }
  for (size_t index = 1; index < accounts_.size(); ++index) {
    if (missing[index] > 0 && accounts_[index].is_kept) charge(accounts_[index], missing[index]);
  }
}

}  // namespace tarry
