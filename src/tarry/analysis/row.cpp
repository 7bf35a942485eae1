#include <algorithm>
#include <tuple>

#include <tarry/analysis/query.h>
#include <tarry/analysis/row.h>

namespace tarry {

Ranking rank(std::vector<Row> rows, RankBy order, size_t top) {
  const auto sort_key = [order](const Row& row) {
    const auto [first, second] =
        order == RankBy::Self ? std::pair(row.self.value, row.total.value) : std::pair(row.total.value, row.self.value);
    return std::tuple(~first, ~second, row.name, row.module, row.file, row.line, row.address, row.tid, row.pid);
  };
  std::ranges::partial_sort(rows, rows.begin() + static_cast<ptrdiff_t>(rows_shown(rows.size(), top)), {}, sort_key);
  const size_t omitted = keep_top(rows, top);
  return {std::move(rows), omitted};
}

Row function_row(const Profile& profile, FunctionId function, const NodeGroup& group) {
  const Function& definition = profile[function];
  return {.name = profile[definition.name],
          .module = profile.module_name(definition.module),
          .file = profile[definition.file],
          .line = definition.line,
          .self = group.self,
          .total = group.total,
          .is_inlined = group.is_always_inlined,
          .is_marker = definition.kind == FunctionKind::Marker,
          .hint = profile[definition.hint],
          .key = group.key};
}

std::vector<Row> function_rows(const Profile& profile, const CallTree& tree) {
  const auto function_of = [&](CallNodeId /*id*/, const CallNode& node) { return profile[node.frame].function.value; };
  std::vector<Row> rows;
  for (const NodeGroup& group : roll_up(tree, function_of)) {
    const Frame& frame = profile[tree.nodes[group.example].frame];
    Row& row = rows.emplace_back(function_row(profile, frame.function, group));
    if (row.line == 0) {  // Where it is defined is unknown, so its hottest line stands in.
      row.file = profile[frame.file];
      row.line = frame.line;
    }
  }
  return rows;
}

}  // namespace tarry
