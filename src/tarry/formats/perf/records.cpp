#include <algorithm>
#include <bit>

#include <tarry/base/byte_reader.h>
#include <tarry/base/text.h>
#include <tarry/formats/perf/records.h>

namespace tarry::perf_data {
namespace {

uint64_t size_of(const Event& event, std::initializer_list<Field> fields) {
  return 8 * std::ranges::count_if(fields, [&](Field field) { return event.has(field); });
}

/// All events of a file have their id in the same place.
size_t event_of(const Header& header, const Record& record) {
  using enum Field;
  if (header.events.empty()) fail("a record comes before any event is described");
  const Event& first = header.events.front();
  if (header.events.size() == 1 || (!first.has(Identifier) && !first.has(Id))) return 0;
  const bool is_sample = record.header.type == RecordType::Sample;
  if (!is_sample && !first.has(Identifier)) return 0;
  const uint64_t in_sample = first.has(Identifier) ? 0 : size_of(first, {Address, Task, Time, DataAddress});
  const uint64_t id = ByteReader(record.body, is_sample ? in_sample : record.body.size() - 8).u64();
  const auto found = header.event_of_id.find(id);
  if (found == header.event_of_id.end() && is_sample && id != 0) fail("a sample belongs to no event");
  return found != header.event_of_id.end() ? found->second : 0;
}

Bytes take_words(ByteReader& in, uint64_t count) { return in.take(8 * std::min<uint64_t>(count, UINT32_MAX)); }

void decode_counters(uint64_t format, ByteReader& in, RawSample& sample) {
  const auto has = [&](unsigned bit) { return (format >> bit & 1U) != 0; };
  const bool is_group = has(3);
  const uint64_t first = in.u64();
  take_words(in, std::popcount(format & 3U));  // How long it was enabled and running.
  for (uint64_t left = is_group ? first : 1; left > 0; --left) {
    const uint64_t value = is_group ? in.u64() : first;
    if (has(2)) sample.counters.emplace_back(in.u64(), value);
    if (has(4)) in.skip(8);
  }
}

}  // namespace

std::optional<uint64_t> RawSample::deferral_cookie() const {
  if (chain.size() < 16) return std::nullopt;
  ByteReader in(chain.last(16));
  return in.u64() == kDeferredMarker ? std::optional(in.u64()) : std::nullopt;
}

Nanoseconds time_of(const Header& header, const Record& record) {
  using enum Field;
  const bool is_sample = record.header.type == RecordType::Sample;
  if (!is_sample && (header.events.empty() || !header.events.front().stamps_every_record)) return 0;
  const Event& event = header.events[event_of(header, record)];
  if (!event.has(Time)) return 0;
  return ByteReader(record.body, is_sample ? size_of(event, {Identifier, Address, Task})
                                           : record.body.size() - size_of(event, {Time, Id, StreamId, Cpu, Identifier}))
      .u64();
}

void decode_sample(const Header& header, const Record& record, RawSample& sample) {
  using enum Field;
  const Event& event = header.events[sample.event = event_of(header, record)];
  ByteReader in(record.body);
  const auto word = [&](Field field, uint64_t otherwise = 0) { return event.has(field) ? in.u64() : otherwise; };
  word(Identifier);
  sample.address = {word(Address)};
  const uint64_t task = word(Task);
  sample.pid = static_cast<uint32_t>(task);
  sample.tid = static_cast<uint32_t>(task >> 32U);
  sample.time = word(Time);
  in.skip(size_of(event, {DataAddress, Id, StreamId}));
  sample.cpu = event.has(Cpu) ? std::optional(static_cast<uint32_t>(in.u64())) : std::nullopt;
  sample.period = word(Period, event.period);
  sample.counters.clear();
  if (event.has(Counters)) decode_counters(event.counter_format, in, sample);
  sample.chain = take_words(in, word(Chain));
  sample.registers = sample.stack = {};
  if (!event.has(Registers)) return;

  if (event.has(Raw)) in.skip(in.u32());
  if (event.has(Branches)) {
    const uint64_t branches = in.u64();
    take_words(in, branches * (event.has_branch_counters ? 4 : 3) + (event.has_branch_index ? 1 : 0));
  }
  constexpr uint64_t kWideAbi = 2;
  const uint64_t abi = in.u64();
  const Bytes registers = take_words(in, abi != 0 ? std::popcount(event.registers) : 0);
  if (abi == kWideAbi) sample.registers = registers;
  const Bytes reserved = in.take(word(Stack));
  if (!reserved.empty()) sample.stack = ByteReader(reserved).take(in.u64());
}

RawMapping decode_mapping(const Record& record) {
  constexpr uint16_t kHasBuildId = 1U << 14U;
  ByteReader in(record.body);
  RawMapping mapping{in.u32()};
  in.skip(4);
  mapping.range = {{in.u64()}, in.u64()};
  mapping.range.size = std::min(mapping.range.size, ~mapping.range.start.value);
  mapping.file_offset = in.u64();
  if (record.header.type == RecordType::Mapping2) {
    ByteReader identity(in.take(24));
    // The first kernels to write this record gave no protection and flags, so the path starts here.
    if (const uint8_t next = ByteReader(in).u8(); next != '/' && next != '[') in.skip(8);
    if ((record.header.flags & kHasBuildId) != 0) {
      const uint8_t size = identity.u8();
      identity.skip(3);
      mapping.build_id = to_hex(identity.take(size));
    } else {
      identity.skip(8);
      mapping.inode = identity.u64();
      mapping.generation = identity.u64();
    }
  }
  mapping.path = in.c_string();
  return mapping;
}

}  // namespace tarry::perf_data
