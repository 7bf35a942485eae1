#pragma once

#include <cstddef>
#include <ranges>
#include <vector>

#include <tarry/base/id.h>

namespace tarry {

/// No table grows past this, which keeps a damaged or hostile file from exhausting memory.
constexpr size_t kMaxTableRows = 100'000'000;

[[noreturn]] void fail_table_full();

/// Append-only rows. Row zero is blank and stands for none, so any id can be looked up without a check.
template <class Row>
class Table {
 public:
  Id<Row> add(Row row) {
    if (rows_.size() > kMaxTableRows) fail_table_full();
    rows_.push_back(std::move(row));
    return {static_cast<uint32_t>(rows_.size() - 1)};
  }

  void reserve(size_t rows) { rows_.reserve(rows); }

  const Row& operator[](Id<Row> id) const { return rows_[id.value]; }
  Row& operator[](Id<Row> id) { return rows_[id.value]; }

  /// One more than the highest id: the size of a vector indexed by id.
  uint32_t end_id() const { return static_cast<uint32_t>(rows_.size()); }

  /// The ids from `first` on, in order.
  auto ids(uint32_t first = 1) const {
    return std::views::iota(first, end_id()) | std::views::transform([](uint32_t value) { return Id<Row>{value}; });
  }

 private:
  std::vector<Row> rows_ = std::vector<Row>(1);
};

}  // namespace tarry
