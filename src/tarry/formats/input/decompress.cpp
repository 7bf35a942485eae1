#include <algorithm>
#include <vector>

#include <zlib.h>
#include <zstd.h>

#include <tarry/base/error.h>
#include <tarry/formats/input/decompress.h>

namespace tarry {
namespace {

/// Feeds a decoder from a source.
class DecodingSource : public ByteSource {
 public:
  explicit DecodingSource(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  size_t read_some(std::span<uint8_t> buffer) final {
    while (damage_.empty()) {
      if (pending_.empty()) pending_ = Bytes(input_).first(source_->read_some(input_));
      const bool is_exhausted = pending_.empty();
      if (is_exhausted && is_complete_) break;
      const Progress progress = decode(pending_, buffer);
      pending_ = pending_.subspan(progress.consumed);
      is_complete_ = progress.is_complete;
      if (progress.is_damaged) damage_ = "its compressed data is damaged";
      if (progress.produced > 0) return progress.produced;
      if (is_exhausted && !is_complete_) damage_ = "its compressed data is cut short";
    }
    return 0;
  }

  std::string damage() const final { return damage_.empty() ? source_->damage() : damage_; }

 protected:
  struct Progress {
    size_t consumed = 0;
    size_t produced = 0;
    bool is_complete = false;
    bool is_damaged = false;
  };

  virtual Progress decode(Bytes input, std::span<uint8_t> output) = 0;

 private:
  std::unique_ptr<ByteSource> source_;
  std::vector<uint8_t> input_ = std::vector<uint8_t>(64U << 10U);
  Bytes pending_;
  bool is_complete_ = false;
  std::string damage_;
};

class InflatingSource final : public DecodingSource {
 public:
  explicit InflatingSource(std::unique_ptr<ByteSource> source) : DecodingSource(std::move(source)) {
    constexpr int kGzipOrZlib = 32;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipOrZlib) != Z_OK) throw std::bad_alloc();
  }
  InflatingSource(const InflatingSource&) = delete;
  InflatingSource& operator=(const InflatingSource&) = delete;
  ~InflatingSource() override { inflateEnd(&stream_); }

 private:
  Progress decode(Bytes input, std::span<uint8_t> output) override {
    stream_.next_in = const_cast<uint8_t*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = output.data();
    stream_.avail_out = static_cast<uInt>(std::min<size_t>(output.size(), INT32_MAX));
    const int status = ::inflate(&stream_, Z_NO_FLUSH);
    const Progress progress{input.size() - stream_.avail_in, static_cast<size_t>(stream_.next_out - output.data()),
                            status == Z_STREAM_END, status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR};
    if (progress.is_complete) inflateReset(&stream_);  // Another stream may follow.
    return progress;
  }

  z_stream stream_{};
};

class ZstdSource final : public DecodingSource {
 public:
  using DecodingSource::DecodingSource;

 private:
  Progress decode(Bytes input, std::span<uint8_t> output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const size_t status = ZSTD_decompressStream(stream_.get(), &out, &in);
    return {in.pos, out.pos, status == 0, ZSTD_isError(status) != 0};
  }

  std::unique_ptr<ZSTD_DStream, size_t (*)(ZSTD_DStream*)> stream_{ZSTD_createDStream(), &ZSTD_freeDStream};
};

}  // namespace

std::unique_ptr<ByteSource> inflate(std::unique_ptr<ByteSource> source) {
  return std::make_unique<InflatingSource>(std::move(source));
}

std::unique_ptr<PeekableSource> decompressed(std::unique_ptr<ByteSource> source) {
  auto raw = std::make_unique<PeekableSource>(std::move(source));
  if (raw->head().starts_with("\x1F\x8B")) return std::make_unique<PeekableSource>(inflate(std::move(raw)));
  if (raw->head().starts_with("\x28\xB5\x2F\xFD")) {
    return std::make_unique<PeekableSource>(std::make_unique<ZstdSource>(std::move(raw)));
  }
  return raw;
}

}  // namespace tarry
