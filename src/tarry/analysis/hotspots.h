#pragma once

#include <tarry/analysis/row.h>
#include <tarry/analysis/thread_states.h>

namespace tarry {

enum class Grouping : uint8_t { Function, Line, Address, File, Module, Thread, Process };

/// In the order of `Grouping`.
constexpr std::array<std::string_view, 7> kGroupingNames{"function", "line",   "address", "file",
                                                         "module",   "thread", "process"};

/// What a row's name is: a line or an address is named by its function.
constexpr std::string_view row_noun(Grouping by) {
  return kGroupingNames[by == Grouping::Line || by == Grouping::Address ? 0 : static_cast<size_t>(by)];
}

std::vector<Row> grouped_rows(const Profile& profile, const Selection& selection, Grouping by);

struct HotspotsOptions {
  Grouping by = Grouping::Function;
  /// Keeps the rows whose name holds this text, in any case. Shares stay those of the whole.
  std::string filter;
  size_t top = 25;
  /// Leaves out rows that are tiny beside the heaviest, which would crowd out its callers.
  bool hides_specks = false;
};

struct Hotspots {
  Grouping by = Grouping::Function;
  Ranking ranking;
  std::vector<ThreadStates> threads;
  size_t omitted_threads = 0;
};

/// Where the weight is, by self weight.
Hotspots find_hotspots(const Profile& profile, const Selection& selection, const HotspotsOptions& options,
                       Diagnostics& diagnostics);

}  // namespace tarry
