// The stacks are in a typedstream (NSArchiver's format), inside another one, inside a zip file.

#include <fmt/core.h>

#include <tarry/base/byte_reader.h>
#include <tarry/base/text.h>
#include <tarry/formats/instruments/bundle/allocation_stacks.h>

namespace tarry::instruments {
namespace {

constexpr std::string_view kStreamStart = "\x04\x0Bstreamtyped\x81\xE8\x03";

/// Every value follows its type, which like a class name is written once and then referred to by number.
class TypedStream {
 public:
  explicit TypedStream(Bytes bytes) : in_(bytes, kStreamStart.size()) {}

  std::string_view type() { return shared_string(); }

  int64_t integer() { return integer_after(in_.u8()); }

  int64_t typed_integer() {
    if (const std::string_view name = type(); name != "i" && name != "I") unknown();
    return integer();
  }

  /// Reads an object's class and its superclasses, which only the first object of a class spells out.
  void begin_object() {
    if (type() != "@" || in_.u8() != New) unknown();
    uint8_t tag = 0;
    while ((tag = in_.u8()) == New) {
      shared_string();
      integer();  // The class's version.
    }
    if (tag != Nil) integer_after(tag);
  }

  void end_object() {
    if (in_.u8() != End) unknown();
  }

  [[noreturn]] static void unknown() { fail("its stacks have a layout that tarry does not know"); }

 private:
  enum Tag : uint8_t { Integer16 = 0x81, Integer32 = 0x82, New = 0x84, Nil = 0x85, End = 0x86, Integer64 = 0x87 };

  int64_t integer_after(uint8_t tag) {
    if (tag == Integer16) return in_.read<int16_t>();
    if (tag == Integer32) return in_.read<int32_t>();
    return tag == Integer64 ? in_.read<int64_t>() : static_cast<int8_t>(tag);
  }

  std::string_view shared_string() {
    constexpr uint64_t kFirstReference = -110;
    const uint8_t tag = in_.u8();
    if (tag == New) return strings_.emplace_back(as_text(in_.take(integer())));
    const uint64_t index = integer_after(tag) - kFirstReference;
    if (index >= strings_.size()) unknown();
    return strings_[index];
  }

  ByteReader in_;
  std::vector<std::string_view> strings_;
};

/// A count, then pairs of an `XRRawBacktrace` and its id.
std::map<uint32_t, std::vector<uint64_t>> parse_stacks(Bytes bytes) {
  TypedStream stream(bytes);
  std::map<uint32_t, std::vector<uint64_t>> stacks;
  for (int64_t left = stream.typed_integer(); left > 0; --left) {
    stream.begin_object();
    stream.typed_integer();  // The pid.
    const int64_t depth = stream.typed_integer();
    std::vector<uint64_t> addresses;
    if (depth > 0 && stream.type() != fmt::format("[{}Q]", depth)) TypedStream::unknown();
    while (std::ssize(addresses) < depth) addresses.push_back(stream.integer());
    stream.typed_integer();
    stream.end_object();
    stacks[static_cast<uint32_t>(stream.typed_integer())] = std::move(addresses);
  }
  return stacks;
}

}  // namespace

std::map<uint32_t, std::vector<uint64_t>> read_allocation_stacks(BundleFiles& files, uint64_t run) {
  constexpr size_t kClassNameReach = 128;
  for (const std::string& name : files.names_under(fmt::format("shared_data/{}.run/", run))) {
    const std::vector<uint8_t> zipped = name.ends_with(".zip") ? files.read(name) : std::vector<uint8_t>();
    if (zipped.empty()) continue;
    const std::unique_ptr<Archive> zip = open_zip(zipped, name);
    if (zip->names().empty()) continue;
    const std::vector<uint8_t> content = files.read(zip->open(zip->names().front()), name);
    const size_t last_stream = as_text(content).rfind(kStreamStart);
    if (contains(as_text(content).substr(0, kClassNameReach), "XRObjectAllocRunSharedData") &&
        last_stream != std::string_view::npos) {
      return parse_stacks(Bytes(content).subspan(last_stream));
    }
  }
  fail("its stacks are missing, or have a layout that tarry does not know");
}

}  // namespace tarry::instruments
