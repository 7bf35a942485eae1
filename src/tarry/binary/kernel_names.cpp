#include <algorithm>
#include <charconv>
#include <fstream>

#include <tarry/base/text.h>
#include <tarry/binary/demangle.h>
#include <tarry/binary/kernel_names.h>

namespace tarry {
namespace {

constexpr const char* kKernelSymbols = "/proc/kallsyms";
/// The listing has no sizes. This keeps a module's last function from claiming all memory after it.
constexpr uint64_t kLargestKernelFunction = 256U << 10U;

struct KernelSymbol {
  RuntimeAddress address;
  char type = 0;
  std::string_view name;
};

/// A line is "ADDRESS TYPE NAME", and for a module then a tab and its name.
KernelSymbol parse_kernel_symbol(std::string_view line) {
  KernelSymbol symbol;
  const char* end = std::from_chars(line.data(), line.data() + line.size(), symbol.address.value, 16).ptr;
  line.remove_prefix(end - line.data());
  if (line.size() < 4) return {};
  symbol.type = line[1];
  symbol.name = line.substr(3, line.find('\t') - 3);
  return symbol;
}

}  // namespace

std::optional<RuntimeAddress> kernel_text_start() {
  std::ifstream listing(kKernelSymbols);
  for (std::string line; std::getline(listing, line);) {
    const KernelSymbol symbol = parse_kernel_symbol(line);
    if (symbol.name == "_stext") return symbol.address.value != 0 ? std::optional(symbol.address) : std::nullopt;
  }
  return std::nullopt;
}

KernelNames::KernelNames() {
  const LoadBias bias{kernel_text_start().value_or(RuntimeAddress()).value};
  std::ifstream listing(kKernelSymbols);
  for (std::string line; std::getline(listing, line);) {
    const KernelSymbol symbol = parse_kernel_symbol(line);
    if (!contains("tTwW", {&symbol.type, 1}) || symbol.name.starts_with("__pfx_")) continue;
    starts_.emplace_back(to_file(symbol.address, bias), names_.size());
    names_.append(symbol.name).push_back('\0');
  }
  std::ranges::sort(starts_);
}

InlineChain KernelNames::chain_at(FileAddress address) {
  const auto after = std::ranges::upper_bound(starts_, address, {}, &Start::first);
  if (after == starts_.begin() || address - std::prev(after)->first >= kLargestKernelFunction) return {};
  return {{.function = demangle(&names_[std::prev(after)->second])}};
}

}  // namespace tarry
