#include <fmt/core.h>

#include <tarry/base/integer_map.h>
#include <tarry/base/text.h>
#include <tarry/formats/instruments/bundle/allocation_stacks.h>
#include <tarry/formats/instruments/bundle/allocations.h>
#include <tarry/formats/instruments/stacks.h>
#include <tarry/model/heap_samples.h>

namespace tarry::instruments {
namespace {

constexpr uint32_t kNoRow = UINT32_MAX;

struct AllocationEvent {
  enum Kind : uint32_t { Allocate = 0x10, Free = 0x13, Map = 0x18, Unmap = 0x1E };

  uint64_t time;
  uint64_t address;
  uint64_t reference_count;
  uint32_t size;
  uint32_t size_again;
  Kind kind;
  uint32_t thread;
  uint32_t category;
  uint32_t stack;
  uint32_t releases;     ///< The row that allocated what this one frees.
  uint32_t released_by;  ///< The row that frees what this one allocates.
};

template <class Visit>
void for_each_event(BundleFiles& files, const std::string& name, const Visit& visit) {
  RowStream rows(files.open(name));
  if (rows.row_size() != sizeof(AllocationEvent)) {
    fail(fmt::format("{} has a layout that tarry does not know: rows of {} bytes", name, rows.row_size()));
  }
  uint32_t index = 0;
  for (Bytes row = rows.next(); !row.empty(); row = rows.next())
    visit(index++, ByteReader(row).read<AllocationEvent>());
}

/// The row after which the heap is largest. Sizes come from the allocating rows, as versions differ in how a release
/// writes its own.
uint32_t find_peak(BundleFiles& files, const std::string& name, Profile& profile) {
  IntegerMap<uint32_t> size_by_release;
  uint64_t held = 0;
  uint64_t most = 0;
  uint32_t peak = 0;
  for_each_event(files, name, [&](uint32_t index, const AllocationEvent& event) {
    if (const auto release = size_by_release.find(index); release != size_by_release.end()) {
      held -= release->second;
      size_by_release.erase(release);
    }
    if (event.kind != AllocationEvent::Allocate) return;
    if (event.released_by != kNoRow) size_by_release[event.released_by] += event.size;
    held += event.size;
    if (held > most) std::tie(most, peak) = std::pair(held, index);
  });
  if (!size_by_release.empty())
    report_damage(profile, name + " ends before some of the frees that it announces", "the events before that");
  return peak;
}

}  // namespace

std::vector<std::string> allocation_files(const BundleFiles& files, uint64_t run) {
  std::vector<std::string> names = files.names_under(fmt::format("Trace{}.run/event_data_", run));
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(".oa"); });
  return names;
}

void read_allocations(RunContext& run, SampleSink& sink) {
  const std::vector<std::string> names = allocation_files(run.files, run.number);
  if (names.empty()) return;
  std::map<uint32_t, std::vector<uint64_t>> addresses;
  run.files.try_part("shared_data", "allocations have no stacks",
                     [&] { addresses = read_allocation_stacks(run.files, run.number); });

  HeapSamples heap(run.profile, sink, HeapSamples::WholeHistory);
  uint64_t unknown_events = 0;
  for (const std::string& name : names) {
    const size_t digits = name.rfind('_') + 1;
    const uint64_t pid = parse_unsigned(name.substr(digits, name.rfind('.') - digits)).value_or(0);
    run.need_images_of(pid);
    const uint32_t peak = find_peak(run.files, name, run.profile);
    IntegerMap<StackId> stacks;
    for_each_event(run.files, name, [&](uint32_t index, const AllocationEvent& event) {
      if (event.kind != AllocationEvent::Allocate && event.kind != AllocationEvent::Map) {
        if (event.kind != AllocationEvent::Free && event.kind != AllocationEvent::Unmap) ++unknown_events;
        return;
      }
      if (!stacks.contains(event.stack)) {
        stacks[event.stack] = intern_profile_stack(run.profile, run.images, {pid, event.time}, addresses[event.stack],
                                                   AddressStyle::Exact);
      }
      heap.add({{.time = event.time, .thread = run.tasks.thread(pid, event.thread), .stack = stacks[event.stack]},
                event.size,
                event.released_by == kNoRow,
                index <= peak && event.released_by > peak,
                event.kind == AllocationEvent::Map});
    });
  }
  heap.finish();
  if (unknown_events > 0) {
    run.profile.report(
        {"unknown-events", Severity::Warning,
         fmt::format("{} of a kind that tarry does not know, perhaps reallocations, are left out. Export the "
                     "Allocations List with xctrace to include them.",
                     format_count(unknown_events, "heap event"))});
  }
}

}  // namespace tarry::instruments
