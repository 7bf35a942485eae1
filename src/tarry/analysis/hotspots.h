#pragma once

#include <tarry/analysis/row.h>
#include <tarry/analysis/selection.h>

namespace tarry {

enum class Grouping : uint8_t { Function, Line, Address, File, Module, Thread };

/// In the order of `Grouping`.
constexpr std::array<std::string_view, 6> kGroupingNames{"function", "line", "address", "file", "module", "thread"};

struct HotspotsOptions {
  Grouping by = Grouping::Function;
  /// Keeps the rows whose name holds this text, in any case. Shares stay those of the whole.
  std::string filter;
  size_t top = 25;
};

struct Hotspots {
  Grouping by = Grouping::Function;
  Ranking ranking;
};

/// Where the weight is, by self weight.
Hotspots find_hotspots(const Profile& profile, const Selection& selection, const HotspotsOptions& options,
                       Diagnostics& diagnostics);

}  // namespace tarry
