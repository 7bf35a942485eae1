#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/record/tasks/polled_mappings.h>

namespace tarry {
namespace {

// Multiples of what one reading costs, which bound the share of time spent on it.
constexpr uint64_t kRoutineAge = 50;
constexpr uint64_t kUrgentAge = 4;
constexpr Nanoseconds kLongestAge = 200 * kMillisecond;

}  // namespace

void PolledMappings::refresh(pid_t tid, ProcessId process, AddressSpace& code, MappedModules& modules, bool is_urgent) {
  const Nanoseconds now = monotonic_now();
  const uint64_t age = is_urgent ? kUrgentAge : kRoutineAge;
  if (now < read_at_ + std::min(age * cost_, kLongestAge)) return;
  const std::string text = read_file(fmt::format("/proc/{}/maps", tid)).value_or("");
  read_at_ = now;
  cost_ = monotonic_now() - now;
  if (text.empty()) return;

  decltype(regions_) current;
  code = {};
  for (const std::string_view line : split(text, '\n')) {
    if (line.empty() || line.at(line.find(' ') + 3) != 'x') continue;
    const auto known = regions_.find(line);
    const unwind::CodeRegion region =
        known != regions_.end() ? known->second : modules.region_for(parse_mapping(line, tid), process);
    code.map(region);
    current.emplace(line, region);
  }
  regions_ = std::move(current);
}

void PolledMappings::add_missing(pid_t tid, ProcessId process, AddressSpace& code, MappedModules& modules) {
  AddressSpace current;
  refresh(tid, process, current, modules, true);
  for (const unwind::CodeRegion& region : current.regions()) {
    if (code.find(region.range.start) == nullptr && code.find(region.range.start + (region.range.size - 1)) == nullptr)
      code.map(region);
  }
}

}  // namespace tarry
