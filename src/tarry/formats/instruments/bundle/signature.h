#pragma once

#include <tarry/formats/instruments/image_map.h>

namespace tarry::instruments {

/// The list of a process's images that a bundle keeps.
struct Signature {
  /// `loaded` is in ticks of the machine's clock.
  std::vector<Image> images;
  std::string shared_cache_uuid;
  uint64_t shared_cache_base = 0;
};

/// Throws if `bytes` are not one.
Signature parse_signature(Bytes bytes);

}  // namespace tarry::instruments
