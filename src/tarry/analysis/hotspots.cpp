#include <algorithm>

#include <fmt/core.h>

#include <tarry/analysis/hotspots.h>
#include <tarry/base/text.h>

namespace tarry {
namespace {

constexpr uint64_t kSpeckFactor = 50;

/// Code without a line or a file is grouped by what it does have.
uint64_t key_of(const Profile& profile, const CallNode& node, Grouping by) {
  const Frame& frame = profile[node.frame];
  const Function& function = profile[frame.function];
  switch (by) {
    case Grouping::Line:
      return frame.file ? pack(frame.file.value, frame.line) : frame.function.value;
    case Grouping::Address:
      return node.location.value;
    case Grouping::File:
      return frame.file ? pack(frame.file.value, 0) : function.module.value;
    default:
      return function.module.value;
  }
}

Row row_of(const Profile& profile, const CallNode& node, const NodeGroup& group, Grouping by) {
  const Frame& frame = profile[node.frame];
  Row row = function_row(profile, frame.function, group);
  row.file = profile[frame.file];
  row.line = frame.line;
  if (by == Grouping::Line || by == Grouping::Address) {
    row.is_inlined = node.is_inlined;
    if (by == Grouping::Address) row.address = profile[node.location].address;
    return row;
  }
  Row whole{.name = row.module.empty() ? "[no module]" : row.module,
            .module = row.module,
            .self = group.self,
            .total = group.total,
            .key = group.key};
  if (by == Grouping::File) {
    whole.name = row.file.empty() ? "[no source file]" : row.file;
    whole.file = row.file;
  }
  return whole;
}

std::vector<Row> thread_rows(const Profile& profile, const Selection& selection) {
  std::vector<Row> rows;
  for (const auto& [id, weight] : selection.threads) {
    const Thread& thread = profile.threads[id];
    const Process& process = profile.processes[thread.process];
    rows.push_back({.name = thread.name ? profile[thread.name] : "[unnamed thread]",
                    .module = profile[process.name],
                    .self = weight,
                    .total = weight,
                    .pid = process.pid,
                    .tid = thread.tid,
                    .key = id.value});
  }
  return rows;
}

std::vector<Row> process_rows(const Profile& profile, const Selection& selection) {
  std::map<ProcessId, Weight> weights;
  for (const auto& [id, weight] : selection.threads) weights[profile.threads[id].process] += weight;
  std::vector<Row> rows;
  for (const auto& [id, weight] : weights) {
    const Process& process = profile.processes[id];
    const std::string_view name = process.name ? profile[process.name] : "[unnamed process]";
    rows.push_back({.name = name,
                    .self = weight,
                    .total = weight,
                    .pid = process.pid,
                    .parent = process.parent,
                    .command = process.command ? profile[process.command] : name,
                    .key = id.value});
  }
  return rows;
}

}  // namespace

std::vector<Row> grouped_rows(const Profile& profile, const Selection& selection, Grouping by) {
  if (by == Grouping::Thread) return thread_rows(profile, selection);
  if (by == Grouping::Process) return process_rows(profile, selection);
  if (by == Grouping::Function) return function_rows(profile, selection.tree);
  std::vector<Row> rows;
  const auto key = [&](CallNodeId /*id*/, const CallNode& node) { return key_of(profile, node, by); };
  for (const NodeGroup& group : roll_up(selection.tree, key)) {
    rows.push_back(row_of(profile, selection.tree.nodes[group.example], group, by));
  }
  return rows;
}

Hotspots find_hotspots(const Profile& profile, const Selection& selection, const HotspotsOptions& options,
                       Diagnostics& diagnostics) {
  std::vector<Row> rows = grouped_rows(profile, selection, options.by);
  if (!options.filter.empty() && !rows.empty()) {
    const size_t unfiltered = rows.size();
    const std::string wanted = lower_case(options.filter);
    std::erase_if(rows, [&](const Row& row) {
      return !contains(lower_case(row.name), wanted) && !contains(lower_case(row.hint), wanted) &&
             !contains(lower_case(row.command), wanted);
    });
    if (rows.empty()) {
      diagnostics.push_back({"empty-filter", Severity::Error,
                             fmt::format("None of the {} has {} in its name. Change or drop --filter.",
                                         format_count(unfiltered, "row"), shell_quote(options.filter))});
    }
  }
  size_t specks = 0;
  if (options.hides_specks && rows.size() > options.top) {
    const uint64_t heaviest = std::ranges::max(rows, {}, [](const Row& row) { return row.self.value; }).self.value;
    specks = std::erase_if(rows, [&](const Row& row) { return row.total.value < heaviest / kSpeckFactor; });
  }
  Hotspots hotspots{options.by, rank(std::move(rows), RankBy::Self, options.top)};
  hotspots.ranking.omitted += specks;
  return hotspots;
}

}  // namespace tarry
