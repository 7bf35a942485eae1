#include <algorithm>

#include <fmt/format.h>

#include <tarry/base/error.h>
#include <tarry/formats/instruments/tables.h>

namespace tarry::instruments {
namespace {

template <class Value, size_t Size>
Value look_up(const std::pair<std::string_view, Value> (&entries)[Size], std::string_view name, Value fallback) {
  const auto found = std::ranges::find(entries, name, &std::pair<std::string_view, Value>::first);
  return found != std::end(entries) ? found->second : fallback;
}

Role role_of(std::string_view mnemonic) {
  using enum Role;
  constexpr std::pair<std::string_view, Role> kRoles[] = {{"time", Time},
                                                          {"thread", Thread},
                                                          {"core", Core},
                                                          {"core-index", Core},
                                                          {"thread-state", State},
                                                          {"weight", Weight},
                                                          {"stack", Stack},
                                                          {"cp-user-callstack", Stack},
                                                          {"cp-kernel-callstack", KernelStack},
                                                          {"sample-type", SampleType},
                                                          {"counters-array", Counters}};
  return look_up(kRoles, mnemonic, None);
}

}  // namespace

TableKind kind_of_table(std::string_view name) {
  using enum TableKind;
  constexpr std::pair<std::string_view, TableKind> kKinds[] = {
      {"counters-profile", CountersProfile},
      {"kdebug-counters-with-kdebug-sample", CountersAtSwitches},
      {"kdebug-counters-with-time-sample", CountersAtTicks},
      {"kdebug-counters-with-pmi-sample", CountersAtOverflows},
      {"MetricTable", GuidedMetrics},
      {"SamplingModeSamples", GuidedSamples},
      {"time-profile", TimeProfile},
      {"cpu-profile", CpuProfile},
      {"time-sample", TimeSample}};
  return look_up(kKinds, name, Other);
}

std::vector<Role> roles_of(std::string_view table, std::span<const std::string> mnemonics) {
  using enum Role;
  const TableKind kind = kind_of_table(table);
  std::vector<Role> roles;
  std::vector<Role> needed{Time, Stack};
  // Only the order of the guided tables' columns is known, not their names.
  if (kind == TableKind::GuidedSamples) {
    roles = {Time, Event, Thread, None, Core, Stack, ProgramCounter};
  } else if (kind == TableKind::GuidedMetrics) {
    roles = {Time, Duration, None, Event, Thread, None, Value, Core, IsRatio};
    needed = {Value};
  } else {
    std::ranges::transform(mnemonics, std::back_inserter(roles), role_of);
    if (kind == TableKind::CountersAtSwitches) needed = {Time, Counters};
    if (kind == TableKind::TimeProfile || kind == TableKind::CpuProfile) needed.push_back(Weight);
  }
  roles.resize(mnemonics.size(), None);
  if (kind != TableKind::Other &&
      !std::ranges::all_of(needed, [&](Role role) { return std::ranges::count(roles, role) > 0; })) {
    fail(fmt::format("its {} table has a layout that tarry does not know, with the columns: {}", table,
                     fmt::join(mnemonics, ", ")));
  }
  return roles;
}

}  // namespace tarry::instruments
