#pragma once

#include <utility>
#include <vector>

#include <tarry/model/table.h>

namespace tarry {

/// Finds the rows of a table by their content. It holds only ids, which takes a quarter of the memory of a map that
/// repeats each row as its key.
///
/// `Key` has `hash(row)` and `equal(row, row)`.
template <class Row, class Key>
class RowIndex {
 public:
  /// The id of the row that equals `row`. If there is none, it adds what `make_row` returns.
  template <class MakeRow>
  Id<Row> intern(Table<Row>& table, const Row& row, const MakeRow& make_row) {
    if (3 * (count_ + 1) > 2 * slots_.size()) grow(table);
    Id<Row>& slot = slot_for(table, row);
    if (!slot) {
      slot = table.add(make_row());
      ++count_;
    }
    return slot;
  }

  Id<Row> intern(Table<Row>& table, const Row& row) {
    return intern(table, row, [&] { return row; });
  }

 private:
  Id<Row>& slot_for(const Table<Row>& table, const Row& row) {
    const size_t mask = slots_.size() - 1;
    size_t index = Key::hash(row) & mask;
    while (slots_[index] && !Key::equal(table[slots_[index]], row)) index = (index + 1) & mask;
    return slots_[index];
  }

  void grow(const Table<Row>& table) {
    for (const Id<Row> id : std::exchange(slots_, std::vector<Id<Row>>(2 * slots_.size()))) {
      if (id) slot_for(table, table[id]) = id;
    }
  }

  std::vector<Id<Row>> slots_ = std::vector<Id<Row>>(16);
  size_t count_ = 0;
};

}  // namespace tarry
