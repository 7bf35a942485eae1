#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <tarry/base/address.h>
#include <tarry/base/source_frame.h>

namespace tarry {

struct Symbol {
  FileRange range;
  std::string_view name;  ///< As the linker has it. The table does not own it. A stripped function has none.
  /// Without a size of its own, a symbol reaches as far as the next one.
  bool has_size = false;
  bool is_exported = false;
  /// A stub that jumps to the function `name` in another module.
  bool is_stub = false;

  /// Gives `frame` this function's name.
  void name_frame(SourceFrame& frame) const;
};

/// Finds the function that holds an address.
class SymbolTable {
 public:
  void add(const Symbol& symbol) { symbols_.push_back(symbol); }
  /// Call this after the last `add`. Among names for one address it keeps the one that a caller would write.
  void sort();

  const Symbol* find(FileAddress address) const;
  const std::vector<Symbol>& all() const { return symbols_; }

 private:
  std::vector<Symbol> symbols_;
};

class ObjectFile;
/// Sorted. The names belong to `file`.
SymbolTable symbols_of(const ObjectFile& file);

}  // namespace tarry
