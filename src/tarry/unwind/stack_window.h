#pragma once

#include <cstring>

#include <tarry/base/bytes.h>

namespace tarry::unwind {

/// The part of a thread's stack that a walk may read.
struct StackWindow {
  uint64_t start = 0;
  Bytes bytes;

  bool read(uint64_t address, uint64_t& value) const {
    const uint64_t offset = address - start;
    if (offset > bytes.size() || bytes.size() - offset < sizeof value) return false;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return true;
  }
};

}  // namespace tarry::unwind
