#include <array>

#include <fmt/core.h>
#include <zlib.h>

#include <tarry/base/byte_reader.h>
#include <tarry/base/text.h>
#include <tarry/formats/tarry/codec.h>
#include <tarry/formats/tarry/framing.h>

namespace tarry {
namespace {

/// The first byte is not text, and any conversion of line ends changes the last three.
constexpr std::string_view kMagic = "\x89TARRY\r\n\x1A\n";
constexpr uint16_t kVersion = 2;
constexpr size_t kNameLength = 6;

constexpr uint32_t kLargestChunk = 64U << 20U;
/// With this, the work of reading a file is bounded by its size.
constexpr uint64_t kGreatestInflation = 256;

enum Codec : uint32_t { Stored = 0, Zstd = 1 };

struct ChunkHeader {
  uint32_t checksum = 0;
  uint32_t codec = Stored;
  uint32_t stored_size = 0;
  uint32_t payload_size = 0;
};

template <class T>
std::string_view raw_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

uint32_t checksum(const ChunkHeader& header, Bytes stored) {
  const Bytes fields = as_bytes(raw_bytes(header)).subspan(sizeof header.checksum);
  const uLong start = crc32_z(0, fields.data(), fields.size());
  return static_cast<uint32_t>(stored.empty() ? start : crc32_z(start, stored.data(), stored.size()));
}

}  // namespace

std::string file_header() { return std::string(kMagic).append(raw_bytes(kVersion)); }

bool starts_like_tarry_file(std::string_view head) {
  return !head.empty() && kMagic.starts_with(head.substr(0, kNameLength));
}

std::string frame_chunk(std::string_view payload) {
  if (payload.size() > kLargestChunk) fail("a single name or function is larger than " + format_size(kLargestChunk));
  const std::string compressed = compress_chunk(payload);
  const bool compresses =
      compressed.size() < payload.size() && payload.size() <= compressed.size() * kGreatestInflation;
  const std::string_view stored = compresses ? compressed : payload;
  ChunkHeader header{0, compresses ? Zstd : Stored, static_cast<uint32_t>(stored.size()),
                     static_cast<uint32_t>(payload.size())};
  header.checksum = checksum(header, as_bytes(stored));
  return std::string(raw_bytes(header)).append(stored);
}

ChunkReader::ChunkReader(ByteSource& source) : source_(source) {
  std::array<uint8_t, kMagic.size() + sizeof kVersion> buffer{};
  ByteReader header(source_.read(buffer));
  if (header.remaining() < buffer.size()) fail("it is cut short inside its header");
  if (as_text(header.take(kMagic.size())) != kMagic) {
    fail("its line ends were converted as if it were text. Copy it again as a binary file.");
  }
  if (const uint16_t version = header.u16(); version == 0 || version > kVersion) {
    fail(fmt::format("it is in version {} of the format, and this tarry reads up to version {}. Use a later tarry.",
                     version, kVersion));
  }
  offset_ = buffer.size();
}

std::optional<std::string_view> ChunkReader::next() {
  std::array<uint8_t, sizeof(ChunkHeader)> buffer{};
  const Bytes header_bytes = source_.read(buffer);
  if (header_bytes.empty() && source_.damage().empty()) return std::nullopt;
  if (header_bytes.size() < buffer.size()) return stop("is cut short");
  const auto header = ByteReader(header_bytes).read<ChunkHeader>();
  if (header.stored_size > kLargestChunk || header.payload_size > kLargestChunk ||
      header.payload_size > header.stored_size * kGreatestInflation) {
    return stop("is damaged");
  }
  stored_.resize(header.stored_size);
  if (source_.read(stored_).size() < stored_.size()) return stop("is cut short");
  if (checksum(header, stored_) != header.checksum) return stop("is damaged");

  std::string_view payload = as_text(stored_);
  if (header.codec != Stored) {
    payload_.resize(header.payload_size);
    if (header.codec != Zstd || !decompress_chunk(as_text(stored_), payload_)) return stop("is damaged");
    payload = payload_;
  }
  offset_ += sizeof header + stored_.size();
  return payload;
}

std::nullopt_t ChunkReader::stop(std::string_view reason) {
  damage_ =
      source_.damage().empty() ? fmt::format("it {} after byte {}", reason, format_count(offset_)) : source_.damage();
  return std::nullopt;
}

}  // namespace tarry
