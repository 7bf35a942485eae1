#pragma once

#include <tarry/formats/input/byte_source.h>

namespace tarry {

/// Inflates a gzip or zlib stream.
std::unique_ptr<ByteSource> inflate(std::unique_ptr<ByteSource> source);

/// `source`, inflated if it starts as gzip or zstd data does.
std::unique_ptr<PeekableSource> decompressed(std::unique_ptr<ByteSource> source);

}  // namespace tarry
