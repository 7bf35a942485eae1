#pragma once

// Finds the entry for an address in `.eh_frame` or `.debug_frame`. Nothing is parsed ahead or allocated.

#include <optional>

#include <tarry/base/address.h>
#include <tarry/base/bytes.h>

namespace tarry::unwind {

/// An FDE together with what it takes from its CIE.
struct FrameDescription {
  FileRange code;
  Bytes initial_instructions;
  Bytes instructions;
  uint64_t code_alignment = 1;
  int64_t data_alignment = 1;
  /// The "caller" of this code was interrupted: its address is exact, not a return address.
  bool is_signal_frame = false;
};

struct FrameSection {
  Bytes bytes;
  FileAddress address;
  bool is_debug_frame = false;

  /// The FDE at `offset`; nothing for a CIE or a damaged entry.
  std::optional<FrameDescription> description_at(uint64_t offset) const;
  /// The offset of the entry after the one at `offset`; nothing at the end.
  std::optional<uint64_t> entry_after(uint64_t offset) const;
};

/// Pairs of 32-bit integers, sorted: the layout of the table in `.eh_frame_hdr`, which is used in place.
struct FrameIndex {
  struct Entry {
    int32_t code = 0;         ///< Counts from `code_base`.
    int32_t description = 0;  ///< Counts from `description_base`.
  };

  Bytes entries;
  FileAddress code_base;
  uint64_t description_base = 0;  ///< An offset in the section.
};

struct FrameTable {
  FrameSection section;
  FrameIndex index;

  std::optional<FrameDescription> find(FileAddress address) const;
};

struct FrameHeader {
  FileAddress eh_frame;
  /// Empty if the linker made none.
  FrameIndex index;
};

/// Parses `.eh_frame_hdr`, which is at `address`.
std::optional<FrameHeader> parse_frame_header(Bytes bytes, FileAddress address);

}  // namespace tarry::unwind
