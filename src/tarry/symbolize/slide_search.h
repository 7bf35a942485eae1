#pragma once

#include <tarry/binary/name_source.h>
#include <tarry/model/slides.h>

namespace tarry {

/// The slides that best put `addresses` into the functions of `module`, best first.
///
/// An address speaks for a slide if it falls inside a function and, for a caller whose code is at hand, just at the end
/// of a call instruction. One that falls elsewhere in the image speaks against it.
std::vector<SlideCandidate> rank_slides(ModuleId module, NameSource& names, std::vector<UnplacedAddress> addresses,
                                        size_t top);

}  // namespace tarry
