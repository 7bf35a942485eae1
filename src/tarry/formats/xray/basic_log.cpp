#include <fmt/core.h>

#include <tarry/formats/xray/log.h>
#include <tarry/formats/xray/xray.h>

namespace tarry {
namespace {

/// An argument record has the thread and process where an event has its time, and the argument where that has those.
struct BasicRecord {
  enum Type : uint16_t { Event, Argument };

  uint16_t type;
  uint8_t cpu;
  XrayKind kind;
  uint32_t function;
  uint64_t time;
  uint32_t thread;
  uint32_t process;
  uint64_t unused;

  uint64_t argument(bool is_swapped) const { return is_swapped ? pack(thread, process) : pack(process, thread); }
};

/// Returns why the log ends early, or nothing.
template <class Visit>
std::string for_each_basic_record(ByteSource& source, bool is_swapped, const Visit& visit) {
  std::vector<BasicRecord> records(2048);
  const std::span buffer(reinterpret_cast<uint8_t*>(records.data()), std::span(records).size_bytes());
  uint64_t offset = source.read(buffer.first(XrayHeader::kSize)).size();
  for (size_t size = buffer.size(); size == buffer.size();) {
    size = source.read(buffer).size();
    for (BasicRecord& record : std::span(records).first(size / sizeof(BasicRecord))) {
      if (is_swapped) {
        record = {__builtin_bswap16(record.type),
                  record.cpu,
                  record.kind,
                  __builtin_bswap32(record.function),
                  __builtin_bswap64(record.time),
                  __builtin_bswap32(record.thread),
                  __builtin_bswap32(record.process)};
      }
      const bool is_event =
          record.type == BasicRecord::Event && record.kind <= XrayKind::EntryWithArgument && record.function != 0;
      if (!is_event && record.type != BasicRecord::Argument)
        return fmt::format("there is no record at byte {}", offset);
      visit(record);
      offset += sizeof record;
    }
    if (size % sizeof(BasicRecord) != 0)
      return fmt::format("it is cut short at byte {}", offset + size % sizeof(BasicRecord));
  }
  return source.damage();
}

void read_basic_log(Input& input, const ReadOptions& options, Profile& profile, SampleSink& sink) {
  const XrayHeader header = *XrayHeader::parse(input.head());
  XrayLog log(options, profile, sink, header.ticks_per_second);
  // Threads write when their buffers are full, so the earliest event can be anywhere.
  std::optional<uint64_t> start;
  const auto note_time = [&](const BasicRecord& record) {
    if (record.type == BasicRecord::Event) start = std::min(start.value_or(UINT64_MAX), record.time);
  };
  if (!input.can_be_read_again())
    fail("a basic XRay log is read twice, so it cannot come through a pipe. Save it to a file.");
  for_each_basic_record(Input(input.location()).stream(), header.is_swapped, note_time);
  log.set_start(start.value_or(0));
  log.finish(for_each_basic_record(input.stream(), header.is_swapped, [&](const BasicRecord& record) {
    if (record.type == BasicRecord::Argument) return log.set_argument(record.argument(header.is_swapped));
    log.turn_to(header.version >= 3 ? record.process : 0, record.thread);
    log.add(record.kind, record.function, record.time);
  }));
}

bool sniff_basic_log(const Input& input) {
  const std::optional<XrayHeader> header = XrayHeader::parse(input.head());
  // `-f` replaces what is recognised, and so weak a header could be anything: a first record must fit too.
  const std::string_view first = input.head().substr(std::min(XrayHeader::kSize, input.head().size()), 4);
  return header && header->type == XrayHeader::Basic && (header->ticks_per_second != 0 || first.size() == 4) &&
         (first.size() < 4 || (first[0] == 0 && first[1] == 0 && static_cast<uint8_t>(first[3]) <= 3));
}

}  // namespace

const Format kXrayBasicFormat{.name = "xray-basic", .sniff = sniff_basic_log, .read = read_basic_log};

}  // namespace tarry
