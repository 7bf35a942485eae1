#include <algorithm>
#include <tuple>

#include <tarry/binary/demangle.h>
#include <tarry/binary/symbol_table.h>

namespace tarry {
namespace {

/// Lower is better. C libraries export `read` beside `__read`, and `free` beside the obsolete `cfree`.
auto alias_rank(const Symbol& symbol) {
  return std::tuple(!symbol.has_size, symbol.name.empty(), !symbol.is_exported, symbol.name.find_first_not_of('_'),
                    symbol.name.size(), symbol.name);
}

}  // namespace

void Symbol::name_frame(SourceFrame& frame) const {
  const SourceFrame named = frame_named(name);
  frame.function = named.function;
  frame.variant = named.variant;
  if (is_stub) frame.function += name.empty() ? "[plt]" : "@plt";
}

void SymbolTable::sort() {
  std::ranges::sort(symbols_, [](const Symbol& left, const Symbol& right) {
    if (left.range.start != right.range.start) return left.range.start < right.range.start;
    return alias_rank(left) < alias_rank(right);
  });
  std::vector<Symbol> kept;
  kept.reserve(symbols_.size());
  for (const Symbol& symbol : symbols_) {
    if (!kept.empty() && kept.back().range.contains(symbol.range.start)) {
      Symbol& previous = kept.back();
      const bool is_label_inside = previous.has_size && (!symbol.has_size || symbol.range.end() < previous.range.end());
      if (previous.range.start == symbol.range.start || is_label_inside) continue;
      previous.range.size = symbol.range.start - previous.range.start;
    }
    kept.push_back(symbol);
  }
  symbols_ = std::move(kept);
}

const Symbol* SymbolTable::find(FileAddress address) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, [](const Symbol& s) { return s.range.start; });
  if (after == symbols_.begin() || !std::prev(after)->range.contains(address)) return nullptr;
  return &*std::prev(after);
}

}  // namespace tarry
