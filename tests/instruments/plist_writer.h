#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tarry::testing {

/// A value for a keyed archive.
class Plist {
 public:
  using Entries = std::vector<std::pair<Plist, Plist>>;
  using Fields = std::vector<std::pair<std::string, Plist>>;

  // Implicit, so that an archive can be spelled out as it looks.
  Plist(uint64_t number) : kind_(Integer), number_(number) {}
  Plist(int number) : Plist(static_cast<uint64_t>(number)) {}
  Plist(std::string text) : kind_(Text), bytes_(std::move(text)) {}
  Plist(const char* text) : Plist(std::string(text)) {}

  static Plist data(std::string bytes);
  static Plist array(std::vector<Plist> items);
  static Plist dictionary(const Entries& entries);
  static Plist object(const std::string& class_name, const Fields& fields);
  /// An object whose fields are `$0`, `$1` and so on.
  static Plist numbered(const std::string& class_name, const std::vector<Plist>& values, Fields more = {});

  /// A `bplist00` file whose `$top` has these fields.
  static std::string archive(const Fields& top);

 private:
  enum Kind : uint8_t { Integer, Text, Data, Array, Dictionary };
  class Writer;

  Plist(Kind kind, std::vector<Plist> children) : kind_(kind), children_(std::move(children)) {}

  Kind kind_;
  uint64_t number_ = 0;
  std::string bytes_;
  /// For a dictionary, all keys and then all values.
  std::vector<Plist> children_;
};

/// Appends the little-endian bytes of each value.
template <class... Values>
void put(std::string& bytes, Values... values) {
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

}  // namespace tarry::testing
