#pragma once

#include <string>

#include <tarry/model/profile.h>
#include <tarry/model/rollup.h>

namespace tarry {

/// One line of a ranking. The text belongs to the profile.
struct Row {
  std::string_view name;
  std::string_view module;
  std::string_view file;
  uint32_t line = 0;
  Weight self;
  Weight total;
  bool is_inlined = false;
  bool is_marker = false;
  std::optional<FileAddress> address;
  /// Of a row that is a thread or a process.
  std::optional<uint64_t> pid;
  std::optional<uint64_t> tid;
  /// Of a row that is a process.
  std::optional<uint64_t> parent;
  std::string_view command;
  /// See `Function::hint`.
  std::string_view hint;
  /// The same for this row in every metric.
  uint64_t key = 0;
};

/// Rows in order, of which some may have been dropped.
struct Ranking {
  std::vector<Row> rows;
  size_t omitted = 0;
};

enum class RankBy : uint8_t { Self, Total };

/// Sorts heaviest first, with ties in order of name, and keeps `top` rows.
Ranking rank(std::vector<Row> rows, RankBy order, size_t top);

/// A row for `function`, at the place where it is defined.
Row function_row(const Profile& profile, FunctionId function, const NodeGroup& group);
/// A row for each function of `tree`.
std::vector<Row> function_rows(const Profile& profile, const CallTree& tree);

}  // namespace tarry
