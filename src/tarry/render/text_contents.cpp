#include <fmt/chrono.h>

#include <tarry/base/text.h>
#include <tarry/render/text_contents.h>
#include <tarry/render/text_table.h>

namespace tarry {
namespace {

/// A table whose rows start with a weight. `cells_of` gives an entry's weight and its other cells.
template <class Entry, class CellsOf>
std::string render_weighed(std::vector<TextTable::Column> columns, const std::vector<Entry>& entries,
                           const Selection& selection, size_t top, const Terminal& terminal, const CellsOf& cells_of) {
  columns.insert(columns.begin(), {{"share", TextTable::Number}, {"samples", TextTable::Number}});
  TextTable table(std::move(columns));
  const size_t shown = rows_shown(entries.size(), top);
  for (const Entry& entry : entries | std::views::take(shown)) {
    std::vector<TextTable::Cell> cells;
    const Weight weight = cells_of(entry, cells);
    cells.insert(cells.begin(),
                 {{format_share(weight.value, selection.tree.total().value)}, {format_count(weight.samples)}});
    table.add(std::move(cells));
  }
  return entries.empty() ? "" : "\n" + table.render(terminal) + render_omitted(entries.size() - shown, terminal);
}

std::string render_run(std::string_view format, const Profile& profile, const Terminal& terminal) {
  const Run& run = profile.run;
  const RunStatus& status = profile.status;
  TextTable table({{"", TextTable::Fixed}, {"", TextTable::Name}});
  const auto add = [&](const char* label, bool is_known, std::string value) {
    if (is_known) table.add({{label, Style::Faint}, {std::move(value)}});
  };
  add("format", true, std::string(format));
  add("template", !run.template_name.empty(), run.template_name);
  add("sampler", !run.sampler.empty(), run.sampler);
  add("system", !run.system.empty(), run.system);
  add("started", run.started != 0,
      fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(static_cast<std::time_t>(run.started / kSecond))));
  add("duration", status.duration != 0, format_duration(status.duration));
  add("CPU time", status.cpu_time != 0, format_duration(status.cpu_time));
  add("rate", run.requested_rate != 0, fmt::format("{} Hz", format_count(run.requested_rate)));
  add("lost", run.requested_rate != 0, format_count(status.lost_samples, "sample"));
  for (const auto& [label, value] : profile.outline.facts) add(label.c_str(), true, value);
  std::string runs;
  for (const Outline::RunEntry& entry : profile.outline.runs) {
    runs +=
        fmt::format("{}{}{}", runs.empty() ? "" : ", ", entry.number, entry.has_data.value_or(true) ? "" : " (empty)");
  }
  add("run", profile.outline.runs.size() > 1, fmt::format("{}, of {}", profile.outline.chosen_run, runs));
  add("code", !profile.code.empty(), format_count(profile.code.size(), "function") + " stored");
  return table.render(terminal);
}

std::string render_tables(const Outline& outline, const Terminal& terminal) {
  TextTable table({{"rows", TextTable::Number}, {"table", TextTable::Name}, {"settings", TextTable::Text}});
  for (const Outline::TableEntry& entry : outline.tables) {
    table.add({{entry.rows ? format_count(*entry.rows) : ""}, {entry.name}, {entry.settings, Style::Faint}});
  }
  return outline.tables.empty() ? "" : "\n" + table.render(terminal);
}

}  // namespace

std::string render_contents(std::string_view format, const Profile& profile, const Selection& selection,
                            const Contents& contents, size_t top, const Terminal& terminal) {
  using Cells = std::vector<TextTable::Cell>;
  const auto text_of = [&](StringId id) { return std::string(profile[id]); };
  std::string text = render_run(format, profile, terminal);
  text += render_weighed({{"pid", TextTable::Number}, {"threads", TextTable::Number}, {"process", TextTable::Text}},
                         contents.processes, selection, top, terminal,
                         [&](const Contents::ProcessEntry& entry, Cells& cells) {
                           const Process& process = profile.processes[entry.process];
                           cells = {{std::to_string(process.pid)},
                                    {format_count(entry.threads)},
                                    {text_of(process.command ? process.command : process.name)}};
                           return entry.weight;
                         });
  text += render_weighed({{"pid", TextTable::Number}, {"tid", TextTable::Number}, {"thread", TextTable::Name}},
                         contents.threads, selection, top, terminal, [&](const auto& entry, Cells& cells) {
                           const Thread& thread = profile.threads[entry.first];
                           cells = {{std::to_string(profile.processes[thread.process].pid)},
                                    {std::to_string(thread.tid)},
                                    {text_of(thread.name)}};
                           return entry.second;
                         });
  text += render_weighed({{"module", TextTable::Name}, {"build id", TextTable::Secondary}}, contents.modules, selection,
                         top, terminal, [&](const auto& entry, Cells& cells) {
                           const Module& module = profile[entry.first];
                           cells = {{text_of(module.path)}, {text_of(module.build_id), Style::Faint}};
                           return entry.second;
                         });
  return text + render_tables(profile.outline, terminal);
}

std::string render_metrics(const std::vector<MetricTotal>& metrics, const Terminal& terminal) {
  TextTable table({{"index", TextTable::Number},
                   {"metric", TextTable::Name},
                   {"unit"},
                   {"total", TextTable::Number},
                   {"samples", TextTable::Number}});
  size_t index = 0;
  for (const auto& [metric, total] : metrics) {
    table.add({{std::to_string(index++)},
               {metric.name},
               {metric.unit},
               {format_amount(total.value, metric)},
               {format_count(total.samples)}});
  }
  return table.render(terminal);
}

}  // namespace tarry
