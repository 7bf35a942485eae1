#include <tests/instruments/plist_writer.h>

namespace tarry::testing {
namespace {

std::string big_endian(uint64_t value, int size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
  return bytes;
}

}  // namespace

Plist Plist::data(std::string bytes) {
  Plist raw(std::move(bytes));
  raw.kind_ = Data;
  return object("NSMutableData", {{"NS.data", raw}});
}

Plist Plist::array(std::vector<Plist> items) { return object("NSArray", {{"NS.objects", {Array, std::move(items)}}}); }

Plist Plist::dictionary(const Entries& entries) {
  Plist keys(Array, {});
  Plist values(Array, {});
  for (const auto& [key, value] : entries) {
    keys.children_.push_back(key);
    values.children_.push_back(value);
  }
  return object("NSDictionary", {{"NS.keys", keys}, {"NS.objects", values}});
}

Plist Plist::object(const std::string& class_name, const Fields& fields) {
  Plist result(Dictionary, {"$class"});
  for (const auto& field : fields) result.children_.emplace_back(field.first);
  result.children_.push_back({Dictionary, {"$classname", class_name}});
  for (const auto& field : fields) result.children_.push_back(field.second);
  return result;
}

Plist Plist::numbered(const std::string& class_name, const std::vector<Plist>& values, Fields more) {
  for (size_t index = 0; index < values.size(); ++index) more.emplace_back("$" + std::to_string(index), values[index]);
  return object(class_name, more);
}

class Plist::Writer {
 public:
  std::string write(const Plist& top) {
    objects_.push_back(add_value("$null"));
    const uint64_t top_number = add_value(top);
    const uint64_t objects = add_container(0xA, objects_);
    const uint64_t root = add_container(0xD, {add_value("$top"), add_value("$objects"), top_number, objects});
    const size_t table = bytes_.size();
    for (const uint64_t offset : offsets_) bytes_ += big_endian(offset, 4);
    return bytes_ + big_endian(0x0404, 8) + big_endian(offsets_.size(), 8) + big_endian(root, 8) + big_endian(table, 8);
  }

 private:
  uint64_t add(const std::string& encoded) {
    offsets_.push_back(bytes_.size());
    bytes_ += encoded;
    return offsets_.size() - 1;
  }

  static std::string head(unsigned type, size_t count) {
    return count < 15 ? big_endian(type << 4U | count, 1) : big_endian(type << 12U | 0xF12U, 2) + big_endian(count, 4);
  }

  uint64_t add_container(unsigned type, const std::vector<uint64_t>& references) {
    std::string encoded = head(type, references.size() / (type == 0xD ? 2 : 1));
    for (const uint64_t reference : references) encoded += big_endian(reference, 4);
    return add(encoded);
  }

  uint64_t add_value(const Plist& value) {
    if (value.kind_ == Integer) return add("\x13" + big_endian(value.number_, 8));
    if (value.kind_ == Text || value.kind_ == Data)
      return add(head(value.kind_ == Text ? 0x5 : 0x4, value.bytes_.size()) + value.bytes_);
    std::vector<uint64_t> references;
    for (const Plist& child : value.children_) {
      references.push_back(add_value(child));
      if (child.kind_ != Dictionary) continue;
      objects_.push_back(references.back());
      references.back() = add("\x83" + big_endian(objects_.size() - 1, 4));
    }
    return add_container(value.kind_ == Array ? 0xA : 0xD, references);
  }

  std::string bytes_ = "bplist00";
  std::vector<uint64_t> offsets_;
  std::vector<uint64_t> objects_;
};

std::string Plist::archive(const Fields& top) { return Writer().write(object("top", top)); }

}  // namespace tarry::testing
