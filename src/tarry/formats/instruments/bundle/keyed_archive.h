#pragma once

// NSKeyedArchiver graphs in binary property lists.
//
// Values are read in place when they are asked for. A library that builds a tree copies an object for each reference to
// it, so a few hundred bytes can take all memory.

#include <optional>
#include <string>
#include <vector>

#include <tarry/base/byte_reader.h>

namespace tarry::instruments {

class KeyedArchive;

/// A value of an archive, or nothing. Asking a value for what it does not have gives nothing; damage throws.
class Archived {
 public:
  Archived() = default;

  explicit operator bool() const { return archive_ != nullptr; }

  /// A field of an object, or the entry of a dictionary whose key is this text or number.
  Archived operator[](std::string_view key) const;
  /// The keys, as text, and values of any kind of dictionary.
  std::vector<std::pair<std::string, Archived>> entries() const;
  /// Of an array or a set.
  std::vector<Archived> items() const;
  /// The fields `$0`, `$1` and so on of an object.
  std::vector<Archived> numbered_fields() const;

  /// A string, or an integer in decimal.
  std::string text() const;
  /// An integer, a boolean, or a string of digits.
  std::optional<uint64_t> number() const;
  double real() const;
  Bytes data() const;
  std::string class_name() const { return field("$class").field("$classname").text(); }

 private:
  friend class KeyedArchive;
  struct Raw;

  Archived(const KeyedArchive* archive, uint64_t object) : archive_(archive), object_(object) {}
  Raw raw() const;
  /// The object that reference `index` of `container` leads to, through a UID if it is one.
  Archived follow(const Raw& container, uint64_t index) const;
  Archived field(std::string_view name) const;

  const KeyedArchive* archive_ = nullptr;
  uint64_t object_ = 0;
};

class KeyedArchive {
 public:
  /// Throws unless `bytes` are a keyed archive.
  explicit KeyedArchive(std::vector<uint8_t> bytes);
  KeyedArchive(const KeyedArchive&) = delete;
  KeyedArchive& operator=(const KeyedArchive&) = delete;
  ~KeyedArchive() = default;

  Archived top() const { return top_; }

 private:
  friend class Archived;

  std::vector<uint8_t> bytes_;
  Bytes offsets_;
  size_t offset_size_ = 0;
  size_t reference_size_ = 0;
  Archived objects_;
  Archived top_;
  /// Shared objects could make the work of a reader grow with the square of the file.
  mutable uint64_t reads_left_ = 0;
};

}  // namespace tarry::instruments
