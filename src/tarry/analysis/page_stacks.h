#pragma once

#include <tarry/analysis/page_cells.h>
#include <tarry/analysis/selection.h>

namespace tarry {

/// What a thread was doing in a sample. The page knows these by number.
enum class PageState : uint8_t { Running, InKernel, Runnable, OnThread, Asleep, OtherWait };

/// The samples of one metric. A cell's key packs a call node and a `PageState`.
struct PageSeries {
  size_t metric = 0;
  std::vector<PageCell> cells;
};

/// The stacks of several metrics in one tree, from which the page sums what its filters leave.
struct PageStacks {
  /// Its weights only tell what is hot: each metric adds the same total.
  CallTree tree;
  /// By stack id, the key of its cells; zero if the query leaves it out.
  std::vector<uint64_t> keys;
  /// By node id, whether a heap report charges it to its caller. Empty without a heap.
  std::vector<bool> in_allocator;
  /// Those that have samples, all in the first step.
  std::vector<PageSeries> series;
};

/// `query` has been selected in `profile` before.
PageStacks gather_stacks(const Profile& profile, const Tally& tally, const Query& query,
                         const std::vector<size_t>& metrics);

}  // namespace tarry
