#include <fmt/core.h>

#include <tarry/base/byte_cursor.h>
#include <tarry/base/text.h>
#include <tarry/binary/binary_names.h>
#include <tarry/binary/object_format.h>

namespace tarry {

BinaryNames::BinaryNames(ObjectFile::Shared binary, ObjectFile::Shared debug_file)
    : binary_(std::move(binary)), debug_file_(std::move(debug_file)), frames_(binary_) {
  format_of(binary_->llvm()).add_symbols(binary_->llvm(), symbols_);
  if (debug_file_ && debug_file_ != binary_) format_of(debug_file_->llvm()).add_symbols(debug_file_->llvm(), symbols_);
  symbols_.sort();
  if (debug_file_ && debug_file_->has_debug_information()) dwarf_.emplace(debug_file_, binary_->path());
}

bool BinaryNames::is_stale() const {
  return binary_->overwritten() || (debug_file_ && debug_file_ != binary_ && debug_file_->overwritten());
}

const Symbol* BinaryNames::symbol_at(FileAddress address) const {
  const Symbol* symbol = symbols_.find(address);
  if (symbol == nullptr || symbol->has_size) return symbol;
  const auto description = frames_.description_at(address);
  return description && description->code.start > symbol->range.start ? nullptr : symbol;
}

std::optional<FileRange> BinaryNames::function_range(FileAddress address) const {
  if (const Symbol* symbol = symbol_at(address)) return symbol->range;
  if (const auto description = frames_.description_at(address)) return description->code;
  return std::nullopt;
}

InlineChain BinaryNames::chain_at(FileAddress address) {
  const Symbol* symbol = symbol_at(address);
  if (symbol != nullptr && symbol->name.empty() && !symbol->is_stub) symbol = nullptr;
  InlineChain chain = dwarf_ ? dwarf_->chain_at(address, symbol) : InlineChain();
  if (chain.empty()) chain.emplace_back();

  SourceFrame& outermost = chain.front();
  if (!outermost.function.empty()) return chain;
  const FileAddress start = function_range(address).value_or(FileRange{address}).start;
  if (symbol != nullptr) {
    symbol->name_frame(outermost);
  } else if (start == binary_->layout().entry || frames_.is_entry_code(address)) {
    outermost.function = "_start";
  } else {
    outermost.function = fmt::format("{}+{:#x}", base_name(binary_->path()), start.value);
    outermost.has_symbol = false;
  }
  return chain;
}

std::optional<FunctionCode> BinaryNames::code_at(FileAddress address) {
  const std::optional<FileRange> range = function_range(address);
  if (!range) return std::nullopt;
  const Bytes bytes = ByteCursor(binary_->has_code() ? binary_->bytes_from(range->start) : Bytes()).take(range->size);
  if (bytes.empty()) return std::nullopt;
  return FunctionCode{binary_->architecture(), range->start, bytes};
}

}  // namespace tarry
