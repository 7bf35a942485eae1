#include <linux/perf_event.h>

#include <array>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/record/perf/counters.h>

namespace tarry {
namespace {

struct NamedEvent {
  const char* name;
  uint32_t type;
  uint64_t config;
};

constexpr uint64_t read_misses(uint64_t cache) {
  return cache | (PERF_COUNT_HW_CACHE_OP_READ << 8U) | (PERF_COUNT_HW_CACHE_RESULT_MISS << 16U);
}

constexpr auto kNamedEvents = std::to_array<NamedEvent>({
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"L1-dcache-load-misses", PERF_TYPE_HW_CACHE, read_misses(PERF_COUNT_HW_CACHE_L1D)},
    {"LLC-load-misses", PERF_TYPE_HW_CACHE, read_misses(PERF_COUNT_HW_CACHE_LL)},
    {"dTLB-load-misses", PERF_TYPE_HW_CACHE, read_misses(PERF_COUNT_HW_CACHE_DTLB)},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
});

}  // namespace

bool Counter::is_hardware() const { return type != PERF_TYPE_SOFTWARE; }

Counter counter_named(const std::string& name) {
  std::string names;
  for (const NamedEvent& event : kNamedEvents) {
    if (lower_case(name) == lower_case(event.name)) {
      return {{event.name, lower_case(name) == "cycles" ? kUnitCycles : kUnitEvents}, event.type, event.config};
    }
    names += std::string(event.name) + ", ";
  }
  if (const auto code = name.starts_with('r') ? parse_unsigned("0x" + name.substr(1)) : std::nullopt) {
    return {{name, kUnitEvents}, PERF_TYPE_RAW, *code};
  }
  fail("there is no event " + shell_quote(name) + ". Choose from " + names + "or give a raw code such as r1a8.",
       ErrorKind::Usage);
}

std::vector<std::string> default_counter_names() {
  return {"cycles", "instructions", "cache-misses", "branch-misses", "page-faults"};
}

}  // namespace tarry
