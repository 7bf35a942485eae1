#include <algorithm>

#include <fmt/format.h>

#include <tarry/base/error.h>
#include <tarry/formats/instruments/runs.h>

namespace tarry::instruments {

uint64_t choose_run(std::vector<Outline::RunEntry> runs, const ReadOptions& options, Profile& profile) {
  if (runs.empty()) fail("it holds no run: it is a template, or the recording never started");
  std::ranges::sort(runs, {}, &Outline::RunEntry::number);
  std::vector<uint64_t> all;
  std::vector<uint64_t> with_data;
  for (const Outline::RunEntry& run : runs) {
    all.push_back(run.number);
    if (run.has_data.value_or(true)) with_data.push_back(run.number);
  }
  if (options.run && !std::ranges::binary_search(all, *options.run)) {
    fail(fmt::format("it has no run {}, only: {}", *options.run, fmt::join(all, ", ")), ErrorKind::Usage);
  }
  const uint64_t chosen = options.run.value_or(with_data.empty() ? all.back() : with_data.back());
  if (!options.run && all.size() > 1 && with_data.size() == 1) {
    profile.report(
        {"several-runs", Severity::Note, fmt::format("This is run {}, the only one that has data.", chosen)});
  } else if (!options.run && with_data.size() > 1) {
    profile.report({"several-runs", Severity::Note,
                    fmt::format("This is run {}, the last that has data. --run chooses among: {}.", chosen,
                                fmt::join(with_data, ", "))});
  }
  profile.outline.runs = std::move(runs);
  profile.outline.chosen_run = chosen;
  return chosen;
}

void add_setting(Outline::TableEntry& table, std::string_view name, std::string_view value) {
  if (!value.empty()) table.settings += fmt::format("{}{}={}", table.settings.empty() ? "" : " ", name, value);
}

Nanoseconds from_seconds(double seconds) {
  return seconds > 0 && seconds < 1e10 ? static_cast<Nanoseconds>(seconds * static_cast<double>(kSecond)) : 0;
}

}  // namespace tarry::instruments
