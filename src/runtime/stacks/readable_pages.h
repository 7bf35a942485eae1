#pragma once

#include <runtime/link/system.h>

#include <array>
#include <cerrno>

namespace tarry::runtime {

/// Keeps wrong unwind rules from crashing the program. Stacks come and go, so their bounds cannot be known ahead.
class ReadablePages {
 public:
  static constexpr uint64_t kPageSize = kSmallestPage;

  bool has(uint64_t address) {
    const uint64_t page = address / kPageSize;
    uint64_t& known = pages_[page % pages_.size()];
    if (known != page && is_readable(address)) known = page;
    return known == page && page != 0;
  }

  bool has_word(uint64_t address) { return address % sizeof(uint64_t) == 0 && has(address); }
  void forget() { pages_ = {}; }

 private:
  std::array<uint64_t, 512> pages_;
};

}  // namespace tarry::runtime
