#include <array>

#include <fmt/core.h>

#include <tarry/base/byte_reader.h>
#include <tarry/base/text.h>
#include <tarry/formats/perf/header.h>

namespace tarry::perf_data {
namespace {

enum Feature : uint8_t {
  BuildIds = 2,
  Host = 3,
  KernelRelease = 4,
  ArchitectureName = 6,
  Processor = 8,
  CommandLine = 11,
  EventNames = 12,
};

constexpr uint32_t kHardware = 0;
constexpr uint32_t kSoftware = 1;
constexpr uint64_t kDummy = 9;

/// For a file that has lost its names.
std::string usual_event_name(uint32_t type, uint64_t config) {
  constexpr std::array kHardwareNames{"cycles",       "instructions", "cache-references",
                                      "cache-misses", "branches",     "branch-misses"};
  constexpr std::array kSoftwareNames{"cpu-clock",      "task-clock",   "page-faults", "context-switches",
                                      "cpu-migrations", "minor-faults", "major-faults"};
  if (type == kHardware && config < kHardwareNames.size()) return kHardwareNames[config];
  if (type == kSoftware && config < kSoftwareNames.size()) return kSoftwareNames[config];
  return fmt::format("event-{}-{:#x}", type, config);
}

std::string padded_text(ByteReader& in) {
  const std::string_view text = as_text(in.take(in.u32()));
  return std::string(up_to_nul(text));
}

}  // namespace

void Header::add_event(Bytes attributes, Bytes ids) {
  // Older files lack the later fields, which then read as zero.
  ByteCursor in(attributes);
  const uint32_t type = in.u32();
  in.skip(4);
  const uint64_t config = in.u64();
  Event event{usual_event_name(type, config), type == kSoftware && config <= 1, type == kSoftware && config == kDummy};
  event.period = in.u64();
  event.fields = in.u64();
  event.counter_format = in.u64();
  const uint64_t flags = in.u64();
  if (const bool is_frequency = (flags >> 10U & 1U) != 0; is_frequency)
    event.period = event.is_clock && event.period != 0 ? kSecond / event.period : 1;
  event.is_inherited = (flags >> 1U & 1U) != 0;
  event.stamps_every_record = (flags >> 18U & 1U) != 0;
  in.skip(24);
  const uint64_t branches = in.u64();
  event.has_branch_index = (branches >> 17U & 1U) != 0;
  event.has_branch_counters = (branches >> 19U & 1U) != 0;
  event.registers = in.u64();
  for (ByteReader each(ids); !each.at_end();) event_of_id[each.u64()] = events.size();
  events.push_back(event);
}

void Header::add_feature(uint64_t number, Bytes content) {
  ByteReader in(content);
  if (in.at_end()) return;
  if (number == Host) host = padded_text(in);
  if (number == KernelRelease) kernel_release = padded_text(in);
  if (number == ArchitectureName) architecture = padded_text(in);
  if (number == Processor) processor = padded_text(in);
  if (number == CommandLine) {
    for (uint32_t left = in.u32(); left > 0; --left) command.push_back(padded_text(in));
  }
  while (number == BuildIds && !in.at_end()) {
    in.skip(4);
    const uint16_t flags = in.u16();
    add_build_id(flags, in.take(in.u16() - uint64_t{8}));
  }
  if (number == EventNames) {
    const uint32_t count = in.u32();
    const uint32_t attribute_size = in.u32();
    for (size_t index = 0; index < std::min<size_t>(count, events.size()); ++index) {
      in.skip(attribute_size);
      const uint64_t ids = in.u32();
      events[index].name = padded_text(in);
      in.skip(8 * ids);
    }
  }
}

void Header::add_build_id(uint16_t flags, Bytes body) {
  constexpr uint16_t kHasSize = 1U << 15U;
  ByteReader in(body);
  in.skip(4);
  std::string id = to_hex(in.take(20));
  const size_t digits = 2 * size_t{in.u8()};
  in.skip(3);
  if ((flags & kHasSize) != 0) {
    id = id.substr(0, digits);
  } else {
    while (id.ends_with("00000000")) id.resize(id.size() - 8);
  }
  build_ids[std::string(in.c_string())] = id;
}

}  // namespace tarry::perf_data
