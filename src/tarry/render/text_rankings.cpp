#include <fmt/core.h>

#include <tarry/base/printable.h>
#include <tarry/base/text.h>
#include <tarry/render/text_rankings.h>
#include <tarry/render/text_table.h>
#include <tarry/render/text_thread_states.h>

namespace tarry {
namespace {

/// Deeper lines of a tree show their depth as a number.
constexpr uint32_t kDeepestIndent = 24;

/// Rows with their shares, the amount by which they are ranked, and a bar.
class RowTable {
 public:
  RowTable(const CallTree& tree, RankBy order, std::string name_header, Grouping by = Grouping::Function)
      : tree_(tree),
        order_(order),
        table_({{order == RankBy::Self ? "self" : "total", TextTable::Number},
                {"", TextTable::Number},
                {order == RankBy::Self ? "total" : "self", TextTable::Number},
                {""},
                {"address"},
                {by == Grouping::Process ? "pid" : "tid", TextTable::Number},
                {"parent", TextTable::Number},
                {std::move(name_header), by == Grouping::Process ? TextTable::Text : TextTable::Name},
                {"source", by == Grouping::Line ? TextTable::Name : TextTable::Secondary},
                {by == Grouping::Thread ? "process" : "module", TextTable::Secondary}}) {}

  void add(const Row& row, std::string label) {
    const uint64_t whole = tree_.total().value;
    const auto [first, second] = order_ == RankBy::Self ? std::pair(row.self.value, row.total.value)
                                                        : std::pair(row.total.value, row.self.value);
    table_.add({{format_share(first, whole), first > 0 ? Style::Plain : Style::Faint},
                {first > 0 ? format_amount(first, tree_.metric) : "", Style::Faint},
                {row.pid ? "" : format_share(second, whole), second > 0 ? Style::Plain : Style::Faint},
                {heat_bar(row.self.value, row.total.value, whole), heat_style(first, whole)},
                {row.address ? fmt::format("{:#x}", row.address->value) : ""},
                {row.pid ? std::to_string(row.tid.value_or(*row.pid)) : ""},
                {row.parent > 0U ? std::to_string(*row.parent) : ""},
                {std::move(label)},
                {row.file == row.name ? "" : format_position(row.file, row.line), Style::Faint},
                {row.module == row.name && !row.tid ? "" : std::string(row.module), Style::Faint}});
  }

  std::string render(const Terminal& terminal) const { return table_.render(terminal); }

  std::string render(const Ranking& ranking, const Terminal& terminal) {
    for (const Row& row : ranking.rows) add(row, label_of(row));
    return render(terminal) + render_omitted(ranking.omitted, terminal);
  }

 private:
  const CallTree& tree_;
  RankBy order_;
  TextTable table_;
};

std::string render_tree(const FunctionTree& functions, const CallTree& tree, const Terminal& terminal) {
  RowTable table(tree, RankBy::Total,
                 functions.is_inverted ? "function, then its callers" : "function, then its callees");
  for (const FunctionTree::Line& line : functions.lines) {
    const std::string indent = line.depth <= kDeepestIndent ? std::string(line.depth, ' ')
                                                            : fmt::format("{:>{}} ", line.depth, kDeepestIndent);
    table.add(line.row, indent + label_of(line.row) + (line.is_recursive ? " (recursive)" : ""));
  }
  const std::string text = table.render(terminal);
  return functions.is_pruned ? text + terminal.line("… lighter paths are left out (raise --top)", Style::Faint) : text;
}

std::string render_neighbourhood(const Neighbourhood& focus, const CallTree& tree, const Terminal& terminal) {
  const auto section = [&](const Ranking& ranking, const char* header, const char* if_none) {
    return "\n" + (ranking.rows.empty() ? terminal.line(if_none, Style::Faint)
                                        : RowTable(tree, RankBy::Total, header).render(ranking, terminal));
  };
  const auto amount = [&](const Weight& weight) {
    return fmt::format("{} ({})", format_share(weight.value, tree.total().value),
                       format_amount(weight.value, tree.metric));
  };
  return render_function_title(focus.function, terminal) +
         terminal.line(fmt::format("total {}, self {}", amount(focus.function.total), amount(focus.function.self))) +
         section(focus.callers, "called by", "It has no callers.") +
         section(focus.callees, "calls", "No sample is in a callee.");
}

}  // namespace

std::string label_of(const Row& row) {
  if (!row.command.empty()) return std::string(row.command);
  const std::string hint = row.hint.empty() ? "" : fmt::format(" in {}", row.hint);
  return fmt::format("{}{}{}", row.name, hint, row.is_inlined ? " (inlined)" : "");
}

std::string render_function_title(const Row& function, const Terminal& terminal) {
  std::string place(function.module);
  if (!function.file.empty()) place += fmt::format(", {}", function.file);
  if (!function.file.empty() && function.line != 0) place += fmt::format(":{}", function.line);
  return terminal.line(shorten_function(printable(label_of(function)), terminal.width), Style::Bold) +
         (place.empty() ? "" : terminal.line(place, Style::Faint));
}

std::string render_hotspots(const Hotspots& hotspots, const CallTree& tree, const Terminal& terminal) {
  const std::string lead =
      hotspots.threads.empty() ? "" : render_thread_states(hotspots.threads, hotspots.omitted_threads, terminal) + "\n";
  return lead + RowTable(tree, RankBy::Self, std::string(row_noun(hotspots.by)), hotspots.by)
                    .render(hotspots.ranking, terminal);
}

std::string render_callgraph(const Callgraph& graph, const CallTree& tree, const Terminal& terminal) {
  if (graph.tree) return render_tree(*graph.tree, tree, terminal);
  if (graph.focus) return render_neighbourhood(*graph.focus, tree, terminal);
  return RowTable(tree, RankBy::Total, "function").render(graph.functions, terminal);
}

}  // namespace tarry
