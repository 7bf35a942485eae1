#include <tarry/base/byte_cursor.h>
#include <tarry/unwind/frame_table.h>

namespace tarry::unwind {
namespace {

// The DW_EH_PE_* pointer encodings: a format in the low half, what it is relative to in the high half.
enum Encoding : uint8_t {
  Absolute = 0x00,
  Uleb = 0x01,
  Unsigned2 = 0x02,
  Unsigned4 = 0x03,
  Sleb = 0x09,
  Signed2 = 0x0A,
  Signed4 = 0x0B,
  FormatMask = 0x0F,
  PcRelative = 0x10,
  DataRelative = 0x30,
  BaseMask = 0x70,
};

/// `base` is the address of the cursor's first byte.
uint64_t read_pointer(ByteCursor& cursor, uint8_t encoding, FileAddress base) {
  const uint64_t origin = (encoding & BaseMask) == PcRelative ? base.value + cursor.position() : 0;
  switch (encoding & FormatMask) {
    case Uleb:
      return origin + cursor.uleb();
    case Unsigned2:
      return origin + cursor.u16();
    case Unsigned4:
      return origin + cursor.u32();
    case Sleb:
      return origin + cursor.sleb();
    case Signed2:
      return origin + cursor.read<int16_t>();
    case Signed4:
      return origin + cursor.read<int32_t>();
    default:
      return origin + cursor.u64();
  }
}

struct RawEntry {
  ByteCursor body;  ///< Starts at the section's start, stands after the id and ends with the entry.
  uint64_t end;
  std::optional<uint64_t> cie_offset;  ///< Nothing if this is a CIE.
};

std::optional<RawEntry> raw_entry_at(const FrameSection& section, uint64_t offset) {
  ByteCursor cursor(section.bytes, offset);
  uint64_t length = cursor.u32();
  const bool is_wide = length == UINT32_MAX;
  if (is_wide) length = cursor.u64();
  if (length == 0 || length > cursor.remaining()) return std::nullopt;

  const uint64_t id_offset = cursor.position();
  RawEntry entry{ByteCursor(section.bytes.first(id_offset + length), id_offset), id_offset + length, std::nullopt};
  if (section.is_debug_frame) {
    const uint64_t id = is_wide ? entry.body.u64() : entry.body.u32();
    if (id != (is_wide ? UINT64_MAX : UINT32_MAX)) entry.cie_offset = id;
  } else if (const uint32_t distance = entry.body.u32(); distance != 0) {
    entry.cie_offset = id_offset - distance;
  }
  return entry;
}

struct CommonInformation {
  FrameDescription shared;
  uint8_t pointer_encoding = Absolute;
  bool has_augmentation_data = false;
};

std::optional<CommonInformation> common_information_at(const FrameSection& section, uint64_t offset) {
  std::optional<RawEntry> entry = raw_entry_at(section, offset);
  if (!entry || entry->cie_offset) return std::nullopt;
  ByteCursor& body = entry->body;
  CommonInformation common;

  const uint8_t version = body.u8();
  const std::string_view augmentation = body.c_string();
  if (version >= 4) body.skip(2);  // Address and segment sizes.
  common.shared.code_alignment = body.uleb();
  common.shared.data_alignment = body.sleb();
  version == 1 ? body.u8() : body.uleb();  // The return-address column, which the ABI fixes.

  common.has_augmentation_data = augmentation.starts_with('z');
  if (!common.has_augmentation_data && !augmentation.empty()) return std::nullopt;
  ByteCursor data(common.has_augmentation_data ? body.take(body.uleb()) : Bytes());
  for (const char letter : augmentation) {
    if (letter == 'R') common.pointer_encoding = data.u8();
    if (letter == 'L') data.skip(1);
    if (letter == 'P') read_pointer(data, data.u8(), {});
    if (letter == 'S') common.shared.is_signal_frame = true;
  }
  common.shared.initial_instructions = body.rest();
  if (!body.ok() || !data.ok()) return std::nullopt;
  return common;
}

}  // namespace

std::optional<FrameDescription> FrameSection::description_at(uint64_t offset) const {
  std::optional<RawEntry> entry = raw_entry_at(*this, offset);
  if (!entry || !entry->cie_offset) return std::nullopt;
  const std::optional<CommonInformation> common = common_information_at(*this, *entry->cie_offset);
  if (!common) return std::nullopt;

  ByteCursor& body = entry->body;
  FrameDescription description = common->shared;
  description.code.start = {read_pointer(body, common->pointer_encoding, address)};
  description.code.size = read_pointer(body, common->pointer_encoding & FormatMask, {});
  if (common->has_augmentation_data) body.skip(body.uleb());
  description.instructions = body.rest();
  if (!body.ok()) return std::nullopt;
  return description;
}

std::optional<uint64_t> FrameSection::entry_after(uint64_t offset) const {
  const std::optional<RawEntry> entry = raw_entry_at(*this, offset);
  if (!entry) return std::nullopt;
  return entry->end;
}

std::optional<FrameDescription> FrameTable::find(FileAddress address) const {
  const auto entry = [&](size_t number) {
    return ByteCursor(index.entries, number * sizeof(FrameIndex::Entry)).read<FrameIndex::Entry>();
  };
  const auto wanted = static_cast<int64_t>(address - index.code_base);
  size_t low = 0;
  for (size_t high = index.entries.size() / sizeof(FrameIndex::Entry); low < high;) {
    const size_t middle = (low + high) / 2;
    if (entry(middle).code <= wanted) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == 0) return std::nullopt;
  const auto description = section.description_at(index.description_base + entry(low - 1).description);
  if (!description || !description->code.contains(address)) return std::nullopt;
  return description;
}

std::optional<FrameHeader> parse_frame_header(Bytes bytes, FileAddress address) {
  ByteCursor cursor(bytes);
  const uint8_t version = cursor.u8();
  const uint8_t pointer_encoding = cursor.u8();
  const uint8_t count_encoding = cursor.u8();
  const uint8_t table_encoding = cursor.u8();
  FrameHeader header{.eh_frame = {read_pointer(cursor, pointer_encoding, address)}};
  if (version != 1 || !cursor.ok()) return std::nullopt;
  if (table_encoding == (DataRelative | Signed4)) {
    const uint64_t count = read_pointer(cursor, count_encoding, address);
    header.index = {cursor.take(count * sizeof(FrameIndex::Entry)), address, address - header.eh_frame};
  }
  return header;
}

}  // namespace tarry::unwind
