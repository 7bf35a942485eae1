#include <tarry/base/text.h>
#include <tarry/formats/input/xml.h>
#include <tarry/formats/instruments/bundle/keyed_archive.h>
#include <tarry/formats/instruments/bundle/shared_values.h>

namespace tarry::instruments {
namespace {

constexpr uint32_t kUniquerMagic = 0x01234567;
constexpr uint64_t kBlockSizeOffset = 28;
constexpr uint64_t kFirstEntryOffset = 40;
constexpr uint64_t kLongestArray = 1U << 17U;
constexpr size_t kMostStrings = 10'000'000;

/// A reader at `offset`, with at least `size` bytes after it unless the file ends first.
ByteReader reach(ByteSource& source, std::vector<uint8_t>& bytes, uint64_t offset, uint64_t size) {
  constexpr uint64_t kReadAhead = 64U << 10U;
  if (bytes.size() < offset + size) source.read_up_to(offset + size + kReadAhead, bytes);
  if (bytes.size() < offset + size) fail("a row refers to a stack or thread beyond the end of the run's uniquer");
  return ByteReader(bytes, offset);
}

class StringList final : public XmlHandler {
 public:
  explicit StringList(std::vector<std::string>& strings) : strings_(strings) {}

  void open(std::string_view /*name*/, const XmlAttributes& /*attributes*/) override {}
  void close(std::string_view name, std::string_view text) override {
    if (strings_.size() == kMostStrings) fail("it has too many strings");
    if (name == "string") strings_.emplace_back(text);
  }

 private:
  std::vector<std::string>& strings_;
};

}  // namespace

std::vector<uint64_t> ArrayPool::operator[](uint64_t index) {
  if (index >= UINT32_MAX) return {};
  if (!data_source_) {
    index_source_ = files_.open(folder_ + "integeruniquer.index");
    if (reach(*index_source_, index_, 0, kFirstEntryOffset).u32() != kUniquerMagic) {
      fail("its uniquer has a layout that tarry does not know");
    }
    data_source_ = files_.open(folder_ + "integeruniquer.data");
  }
  const uint64_t block_size = ByteReader(index_, kBlockSizeOffset).u32();
  ByteReader entry = reach(*index_source_, index_, kFirstEntryOffset + 8 * index, 8);
  uint64_t offset = entry.u32();
  offset += block_size * entry.u32();
  const uint32_t count = reach(*data_source_, data_, offset, 4).u32();
  if (count > kLongestArray) fail("an array in the run's uniquer is damaged");
  ByteReader values = reach(*data_source_, data_, offset + 4, 8 * uint64_t{count});
  std::vector<uint64_t> array(count);
  for (uint64_t& value : array) value = values.u64();
  return array;
}

SharedValues::SharedValues(BundleFiles& files, const std::string& core)
    : arrays(files, core + "uniquing/arrayUniquer/"),
      typed(files, core + "uniquing/typedArrayUniquer/"),
      files_(files),
      folder_(core + "uniquing/") {
  files.try_part(folder_ + "strings", "thread names and states are unknown", [&] {
    StringList list(strings_);
    if (const std::optional<std::string> problem = parse_xml(*files.open(folder_ + "strings"), list)) fail(*problem);
  });
}

uint64_t SharedValues::pid_of(uint64_t process) {
  const std::vector<uint64_t> parts = arrays[process];
  return parts.empty() ? 0 : parts[0];
}

std::pair<uint64_t, uint64_t> SharedValues::ids_of(uint64_t thread) {
  const std::vector<uint64_t> parts = arrays[thread];
  return parts.size() < 2 ? std::pair<uint64_t, uint64_t>() : std::pair(pid_of(parts[1]), parts[0]);
}

std::optional<bool> SharedValues::is_time(uint64_t type) {
  if (!type_names_) {
    type_names_ = guarded([&] {
                    const KeyedArchive types(files_.read(folder_ + "EngineeringTypes.etypes"));
                    std::vector<std::string> names;
                    for (const Archived& name : types.top()["root"].items()) names.push_back(name.text());
                    return names;
                  }).value_or(std::vector<std::string>());
  }
  if (type >= type_names_->size()) return std::nullopt;
  return contains((*type_names_)[type], "Time") || contains((*type_names_)[type], "Duration");
}

}  // namespace tarry::instruments
