#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/render/text_metric_tables.h>
#include <tarry/render/text_rankings.h>
#include <tarry/render/text_table.h>

namespace tarry {
namespace {

/// A longer name goes into a legend, as event names would leave no room for the rows.
constexpr size_t kLongestHeader = 12;

}  // namespace

std::string render_metric_table(const MetricTable& table, const std::vector<Ratio>& ratios,
                                std::string_view name_header, const Terminal& terminal) {
  std::string legend;
  std::vector<TextTable::Column> columns;
  const auto add_column = [&](const std::string& name, const std::string& short_name) {
    const bool fits = display_width(name) <= kLongestHeader;
    if (!fits) legend += terminal.line(fmt::format("{} is {}", short_name, name), Style::Faint);
    columns.push_back({fits ? name : short_name, TextTable::Number});
  };
  for (size_t index = 0; index < table.metrics.size(); ++index)
    add_column(table.metrics[index].name, fmt::format("[{}]", index));
  for (const Ratio& ratio : ratios)
    add_column(ratio.name, ratio.scale == 1 ? "IPC" : fmt::format("[{}]/1k", ratio.numerator));
  columns.insert(columns.end(), {{""},
                                 {"address"},
                                 {std::string(name_header), TextTable::Name},
                                 {"source", table.by == Grouping::Line ? TextTable::Name : TextTable::Secondary},
                                 {"module", TextTable::Secondary}});

  TextTable text(std::move(columns));
  const auto add_row = [&](const std::vector<uint64_t>& values, Style style, const std::vector<TextTable::Cell>& rest) {
    std::vector<TextTable::Cell> cells;
    cells.reserve(values.size() + ratios.size() + rest.size());
    for (size_t index = 0; index < values.size(); ++index) {
      cells.push_back({format_amount(values[index], table.metrics[index]), values[index] == 0 ? Style::Faint : style});
    }
    for (const Ratio& ratio : ratios) {
      const std::optional<double> value = ratio.of(values);
      cells.push_back({value ? fmt::format("{:.2f}", *value) : "", style});
    }
    cells.insert(cells.end(), rest.begin(), rest.end());
    text.add(std::move(cells));
  };
  add_row(table.totals, Style::Bold, {{}, {}, {"(all)", Style::Bold}, {}, {}});
  for (const auto& [row, values] : table.entries) {
    const uint64_t value = values[table.sorted_by];
    const uint64_t whole = table.totals[table.sorted_by];
    add_row(values, Style::Plain,
            {{heat_bar(value, value, whole), heat_style(value, whole)},
             {row.address ? fmt::format("{:#x}", row.address->value) : ""},
             {row.pid ? fmt::format("{} {}", row.tid.value_or(*row.pid), label_of(row)) : label_of(row)},
             {row.file == row.name ? "" : format_position(row.file, row.line), Style::Faint},
             {row.module == row.name ? "" : std::string(row.module), Style::Faint}});
  }
  return text.render(terminal) + render_omitted(table.omitted, terminal) + (legend.empty() ? "" : "\n" + legend);
}

}  // namespace tarry
