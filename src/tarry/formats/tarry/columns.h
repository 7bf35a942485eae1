#pragma once

// Private to this folder: a message whose fields are packed columns of integers.

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

namespace tarry {

class Columns {
 public:
  Columns() = default;
  /// Throws unless the columns are equally long and the first `required` of them are there.
  Columns(std::string_view message, size_t required);

  size_t rows() const { return rows_; }
  /// Empty if the message lacks the field.
  std::span<const uint64_t> operator[](size_t field) const {
    return field <= columns_.size() ? columns_[field - 1] : std::span<const uint64_t>();
  }

  uint64_t value_or_zero(size_t field, size_t row) const { return (*this)[field].empty() ? 0 : (*this)[field][row]; }

  /// Appends to fields 1, 2 and so on.
  void add_row(std::initializer_list<uint64_t> values);
  /// Appends to a later field, for the row just added.
  void add_value(size_t field, uint64_t value);
  std::string encode() const;

 private:
  std::vector<std::vector<uint64_t>> columns_;
  size_t rows_ = 0;
};

}  // namespace tarry
