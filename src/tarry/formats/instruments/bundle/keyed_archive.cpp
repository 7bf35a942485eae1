#include <bit>
#include <filesystem>

#include <tarry/base/text.h>
#include <tarry/formats/instruments/bundle/keyed_archive.h>

namespace tarry::instruments {
namespace {

/// The high half of an object's first byte.
enum PlistType : uint8_t {
  PlistSimple = 0x0,
  PlistInteger = 0x1,
  PlistReal = 0x2,
  PlistData = 0x4,
  PlistAscii = 0x5,
  PlistUtf16 = 0x6,
  PlistUid = 0x8,
  PlistArray = 0xA,
  PlistDictionary = 0xD,
};

constexpr uint8_t kPlistTrue = 9;
constexpr size_t kTrailerSize = 32;
constexpr uint64_t kReadsPerByte = 64;
/// Numbered fields have no gaps to speak of.
constexpr uint64_t kFewMissingFields = 16;

uint64_t big_endian(Bytes bytes) {
  uint64_t value = 0;
  for (const uint8_t byte : bytes) value = value << 8U | byte;
  return value;
}

std::string from_utf16(Bytes bytes) {
  std::u16string units;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) units += static_cast<char16_t>(big_endian(bytes.subspan(at, 2)));
  return guarded([&] { return std::filesystem::path(units).string(); }).value_or("?");
}

}  // namespace

struct Archived::Raw {
  uint8_t type = PlistSimple;
  uint64_t count = 0;
  Bytes content;
};

KeyedArchive::KeyedArchive(std::vector<uint8_t> bytes)
    : bytes_(std::move(bytes)), reads_left_(kReadsPerByte * (bytes_.size() + 1024)) {
  if (!as_text(bytes_).starts_with("bplist00") || bytes_.size() < kTrailerSize)
    fail("it is not a binary property list");
  ByteReader trailer(Bytes(bytes_).last(kTrailerSize), 6);
  offset_size_ = trailer.u8();
  reference_size_ = trailer.u8();
  const uint64_t count = big_endian(trailer.take(8));
  const Archived root(this, big_endian(trailer.take(8)));
  if (offset_size_ - 1 >= 8 || reference_size_ - 1 >= 8 || count > bytes_.size()) fail("it is cut short or damaged");
  offsets_ = ByteReader(bytes_, big_endian(trailer.take(8))).take(count * offset_size_);
  objects_ = root.field("$objects");
  top_ = root.field("$top");
  if (!objects_ || !top_) fail("it is not a keyed archive");
}

Archived::Raw Archived::raw() const {
  if (archive_ == nullptr) return {};
  if (object_ >= archive_->offsets_.size() / archive_->offset_size_) fail("a reference leads nowhere");
  ByteReader in(archive_->bytes_,
                big_endian(archive_->offsets_.subspan(object_ * archive_->offset_size_, archive_->offset_size_)));
  const uint8_t marker = in.u8();
  Raw raw{static_cast<uint8_t>(marker >> 4U), marker & 0xFU};
  if (raw.type >= PlistData && raw.type != PlistUid && raw.count == 0xF)
    raw.count = big_endian(in.take(1U << (in.u8() & 3U)));
  if (raw.count > archive_->bytes_.size()) fail("an object is larger than the file");
  switch (raw.type) {
    case PlistInteger:
    case PlistReal:
      raw.content = in.take(uint64_t{1} << raw.count);
      break;
    case PlistUid:
      raw.content = in.take(raw.count + 1);
      break;
    case PlistData:
    case PlistAscii:
      raw.content = in.take(raw.count);
      break;
    case PlistUtf16:
      raw.content = in.take(2 * raw.count);
      break;
    case PlistArray:
    case PlistDictionary:
      raw.content = in.take((raw.type == PlistArray ? 1 : 2) * raw.count * archive_->reference_size_);
      break;
    default:
      break;
  }
  const uint64_t cost = 1 + (raw.type == PlistAscii || raw.type == PlistUtf16 ? raw.count / 16 : 0);
  if (archive_->reads_left_ < cost) fail("its objects refer to one another without end");
  archive_->reads_left_ -= cost;
  return raw;
}

Archived Archived::follow(const Raw& container, uint64_t index) const {
  const size_t size = archive_->reference_size_;
  const auto element = [&](const Raw& from, uint64_t at) {
    return Archived(archive_, big_endian(ByteReader(from.content, at * size).take(size)));
  };
  const Archived direct = element(container, index);
  const Raw target = direct.raw();
  if (target.type != PlistUid) return direct;
  const uint64_t uid = big_endian(target.content);
  return uid == 0 ? Archived() : element(archive_->objects_.raw(), uid);
}

Archived Archived::field(std::string_view name) const {
  const Raw object = raw();
  for (uint64_t index = 0; object.type == PlistDictionary && index < object.count; ++index) {
    if (as_text(follow(object, index).raw().content) == name) return follow(object, object.count + index);
  }
  return {};
}

Archived Archived::operator[](std::string_view key) const {
  if (const Archived own = field(key)) return own;
  for (const auto& [name, value] : entries()) {
    if (name == key) return value;
  }
  return {};
}

std::vector<std::pair<std::string, Archived>> Archived::entries() const {
  std::vector<std::pair<std::string, Archived>> entries;
  if (const Archived keys = field("NS.keys")) {
    const std::vector<Archived> names = keys.items();
    const std::vector<Archived> values = items();
    for (size_t index = 0; index < std::min(names.size(), values.size()); ++index)
      entries.emplace_back(names[index].text(), values[index]);
  } else if (class_name() == "XRIntKeyedDictionary") {
    const std::vector<Archived> fields = numbered_fields();  // A count, then keys and values by turns.
    for (size_t index = 1; index + 1 < fields.size(); index += 2)
      entries.emplace_back(fields[index].text(), fields[index + 1]);
  }
  return entries;
}

std::vector<Archived> Archived::items() const {
  const Raw own = raw();
  const Raw array = own.type == PlistArray ? own : field("NS.objects").raw();
  std::vector<Archived> items;
  for (uint64_t index = 0; array.type == PlistArray && index < array.count; ++index)
    items.push_back(follow(array, index));
  return items;
}

std::vector<Archived> Archived::numbered_fields() const {
  const Raw object = raw();
  std::vector<Archived> fields;
  for (uint64_t index = 0; object.type == PlistDictionary && index < object.count; ++index) {
    const std::string_view key = as_text(follow(object, index).raw().content);
    const std::optional<uint64_t> number = key.starts_with('$') ? parse_unsigned(key.substr(1)) : std::nullopt;
    if (!number || *number >= object.count + kFewMissingFields) continue;
    if (*number >= fields.size()) fields.resize(*number + 1);
    fields[*number] = follow(object, object.count + index);
  }
  return fields;
}

std::string Archived::text() const {
  Raw value = raw();
  if (value.type == PlistDictionary) {
    if (const Bytes uuid = field("NS.uuidbytes").raw().content; !uuid.empty()) return to_hex(uuid);
    value = field("NS.string").raw();
  }
  if (value.type == PlistInteger) return std::to_string(big_endian(value.content));
  if (value.type == PlistUtf16) return from_utf16(value.content);
  return value.type == PlistAscii ? std::string(as_text(value.content)) : "";
}

std::optional<uint64_t> Archived::number() const {
  const Raw value = raw();
  if (value.type == PlistSimple && value.count != 0) return value.count == kPlistTrue ? 1 : 0;
  return value.type == PlistInteger ? big_endian(value.content) : parse_unsigned(text());
}

double Archived::real() const {
  const Raw value = raw();
  if (value.type != PlistReal) return static_cast<double>(number().value_or(0));
  const uint64_t bits = big_endian(value.content);
  return value.content.size() == sizeof(float) ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                               : std::bit_cast<double>(bits);
}

Bytes Archived::data() const {
  const Raw own = raw();
  const Raw value = own.type == PlistData ? own : field("NS.data").raw();
  return value.type == PlistData ? value.content : Bytes();
}

}  // namespace tarry::instruments
