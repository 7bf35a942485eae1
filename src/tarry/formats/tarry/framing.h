#pragma once

// The header and the checksummed chunks of a `.tarry` file. docs/file-format.md describes them.

#include <optional>
#include <string>
#include <vector>

#include <tarry/formats/input/byte_source.h>

namespace tarry {

std::string file_header();
/// Also true of a header that is cut short or was converted as text, so that reading can say so.
bool starts_like_tarry_file(std::string_view head);
std::string frame_chunk(std::string_view payload);

class ChunkReader {
 public:
  /// Throws unless the header is right.
  explicit ChunkReader(ByteSource& source);

  /// The next payload, valid until the next call. Nothing at the end or at the first bad chunk.
  std::optional<std::string_view> next();
  /// What is wrong with the chunk that ended reading; empty after a clean end.
  const std::string& damage() const { return damage_; }

 private:
  std::nullopt_t stop(std::string_view reason);

  ByteSource& source_;
  uint64_t offset_ = 0;
  std::vector<uint8_t> stored_;
  std::string payload_;
  std::string damage_;
};

}  // namespace tarry
