#include <fmt/core.h>

#include <tarry/base/bare_name.h>
#include <tarry/base/byte_cursor.h>
#include <tarry/base/text.h>
#include <tarry/binary/binary_names.h>
#include <tarry/binary/demangle.h>
#include <tarry/binary/object_format.h>

namespace tarry {

SymbolTable symbols_of(const ObjectFile& file) {
  SymbolTable table;
  format_of(file.llvm()).add_symbols(file.llvm(), table);
  table.sort();
  return table;
}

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

std::optional<FileAddress> BinaryNames::address_of_offset(uint64_t file_offset) const {
  for (const Segment& segment : binary_->layout().segments) {
    if (file_offset - segment.file_offset < segment.range.size)
      return segment.range.start + (file_offset - segment.file_offset);
  }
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

std::vector<FileAddress> BinaryNames::starts_of_function(std::string_view name) const {
  const std::string_view before_parameters = name.substr(0, name.find_first_of("(<"));
  const std::string_view last_word = before_parameters.substr(before_parameters.rfind(':') + 1);
  std::vector<FileAddress> starts;
  for (const Symbol& symbol : symbols_.all()) {
    if (symbol.is_stub || !contains(symbol.name, last_word) || contains(symbol.name, ".cold") ||
        contains(symbol.name, ".part."))
      continue;
    const std::string whole = demangle(symbol.name);
    const std::string bare = bare_name(whole);
    if (symbol.name == name || whole == name || bare == name || bare.ends_with("::" + std::string(name))) {
      starts.push_back(symbol.range.start);
    }
  }
  return starts;
}

std::vector<FileAddress> BinaryNames::starts_of_line(std::string_view file, uint32_t line) {
  std::vector<FileAddress> starts;
  std::optional<FileRange> last_function;
  for (const FileAddress address : dwarf_ ? dwarf_->statements_of(file, line) : std::set<FileAddress>()) {
    const Symbol* symbol = symbol_at(address);
    if (symbol == nullptr || contains(symbol->name, ".cold") || (last_function && last_function->contains(address)))
      continue;
    last_function = symbol->range;
    starts.push_back(address);
  }
  return starts;
}

std::optional<FunctionCode> BinaryNames::code_at(FileAddress address) {
  const std::optional<FileRange> range = function_range(address);
  if (!range) return std::nullopt;
  const Bytes bytes = ByteCursor(binary_->has_code() ? binary_->bytes_from(range->start) : Bytes()).take(range->size);
  if (bytes.empty()) return std::nullopt;
  return FunctionCode{binary_->architecture(), range->start, bytes};
}

}  // namespace tarry
