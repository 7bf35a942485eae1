#pragma once

#include <bit>
#include <cstring>
#include <type_traits>

#include <tarry/base/bytes.h>

namespace tarry {

static_assert(std::endian::native == std::endian::little, "tarry reads little-endian data in place");

/// Reads little-endian data and never leaves its bytes. A read past the end calls `OnOverrun`; if that returns, the
/// read gives zero and `ok()` stays false.
template <class OnOverrun>
class BasicByteCursor {
 public:
  explicit BasicByteCursor(Bytes bytes, uint64_t position = 0) : bytes_(bytes) { seek(position); }

  bool ok() const { return ok_; }
  size_t position() const { return position_; }
  size_t remaining() const { return bytes_.size() - position_; }
  bool at_end() const { return remaining() == 0; }

  void seek(uint64_t position) {
    if (position <= bytes_.size() && ok_) {
      position_ = position;
    } else {
      overrun();
    }
  }

  Bytes take(uint64_t size) {
    if (size > remaining()) {
      overrun();
      return {};
    }
    position_ += size;
    return bytes_.subspan(position_ - size, size);
  }

  void skip(uint64_t size) { take(size); }
  Bytes rest() { return take(remaining()); }

  template <class T>
  T read() {
    static_assert(std::is_trivially_copyable_v<T>);
    T value{};
    if (const Bytes source = take(sizeof value); !source.empty()) std::memcpy(&value, source.data(), sizeof value);
    return value;
  }

  uint8_t u8() { return read<uint8_t>(); }
  uint16_t u16() { return read<uint16_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }
  uint64_t uleb() { return leb(false); }
  int64_t sleb() { return static_cast<int64_t>(leb(true)); }

  /// Text up to a NUL, which is consumed too.
  std::string_view c_string() {
    const std::string_view text = as_text(take(as_text(bytes_.subspan(position_)).find('\0')));
    skip(1);
    return text;
  }

 private:
  uint64_t leb(bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = u8();
      value |= uint64_t{byte & 0x7FU} << shift;
      if ((byte & 0x80U) != 0) continue;
      if (is_signed && shift < 57 && (byte & 0x40U) != 0) value |= ~uint64_t{0} << (shift + 7);
      return value;
    }
    overrun();
    return 0;
  }

  void overrun() {
    ok_ = false;
    position_ = bytes_.size();
    OnOverrun{}();
  }

  Bytes bytes_;
  size_t position_ = 0;
  bool ok_ = true;
};

struct IgnoreOverrun {
  void operator()() const {}
};

/// For code that may neither throw nor allocate. Check `ok()` afterwards.
using ByteCursor = BasicByteCursor<IgnoreOverrun>;

}  // namespace tarry
