#include <algorithm>
#include <set>

#include <fmt/core.h>

#include <tarry/base/printable.h>
#include <tarry/base/text.h>
#include <tarry/render/text_summary.h>

namespace tarry {
namespace {

constexpr size_t kLabelWidth = 10;

std::string command_line(const Run& run) {
  std::string line;
  for (const std::string& word : run.command) line += (line.empty() ? "" : " ") + shell_quote(word);
  return line;
}

/// Joins `pieces` into lines after a label. Only the first line shows it.
std::string flow(std::string_view label, const std::vector<std::string>& pieces, std::string_view separator,
                 const Terminal& terminal) {
  std::string text = terminal.paint(fmt::format("{:<{}}", label, kLabelWidth), Style::Faint);
  size_t used = kLabelWidth;
  for (const std::string& piece : pieces) {
    if (used > kLabelWidth && used + separator.size() + display_width(piece) > terminal.width) {
      text += "\n" + std::string(kLabelWidth, ' ');
      used = kLabelWidth;
    }
    const std::string_view gap = used > kLabelWidth ? separator : "";
    text.append(gap).append(piece);
    used += gap.size() + display_width(piece);
  }
  return text + "\n";
}

}  // namespace

std::string render_heading(std::string_view path, const Profile& profile, const Selection& selection, std::string facts,
                           const Terminal& terminal) {
  const std::string command = command_line(profile.run);
  std::string text = terminal.line(command.empty() ? path : fmt::format("{}: {}", path, command), Style::Bold);
  const CallTree& tree = selection.tree;
  if (facts.empty() && selection.empty()) facts = "no samples";
  if (facts.empty()) {
    facts = fmt::format("{}: {} in {}", tree.metric.name, format_amount(tree.total().value, tree.metric),
                        format_count(tree.total().samples, profile.outline.sample_noun));
    if (profile.run.sampler == kTimerSampler) facts += fmt::format(" at {} Hz", profile.run.requested_rate);
    std::set<uint64_t> threads;  // In some files, one that calls exec has a row for each program.
    for (const auto& entry : selection.threads) threads.insert(profile.threads[entry.first].tid);
    if (profile.threads.end_id() > 1) facts += ", " + format_count(threads.size(), "thread");
  }
  const RunStatus& status = profile.status;
  if (!status.ending.empty()) facts += fmt::format("; {} after {}", status.ending, format_duration(status.duration));
  return text + terminal.line(facts);
}

std::string render_timeline(std::string_view label, const Timeline& timeline, const Metric& metric,
                            const Terminal& terminal) {
  const uint64_t peak = std::ranges::max(timeline.steps, {}, &Weight::value).value;
  std::vector<std::string> levels;
  levels.reserve(timeline.steps.size());
  for (const Weight& step : timeline.steps) levels.emplace_back(level_glyph(share(step.value, peak)));
  const std::string scale =
      fmt::format("{:{}}{} a step from {} ms; █ is {}", "", kLabelWidth, format_duration(timeline.step),
                  timeline.start / kMillisecond, format_amount(peak, metric));
  return flow(label, levels, "", terminal) + terminal.line(scale, Style::Faint);
}

std::string render_activity(const Profile& profile, const Selection& selection, const Terminal& terminal) {
  std::vector<std::string> cpus;
  for (const auto& [cpu, weight] : selection.cpus) {
    const auto kind = profile.outline.cpu_kinds.find(cpu);
    const std::string suffix = kind != profile.outline.cpu_kinds.end() ? " (" + printable(kind->second) + ")" : "";
    cpus.push_back(fmt::format("{}{}: {}", cpu, suffix, format_count(weight.samples)));
  }
  std::string text = cpus.empty() ? "" : flow("per CPU", cpus, "   ", terminal);
  if (selection.timeline.steps.size() > 1)
    text += render_timeline("timeline", selection.timeline, selection.tree.metric, terminal);
  return text;
}

}  // namespace tarry
