#pragma once

#include <tarry/model/rows.h>

namespace tarry {

/// A sampled address that is in no known image.
struct UnplacedAddress {
  RuntimeAddress address;
  bool is_caller = false;
  /// Of the stacks that hold it.
  uint64_t samples = 0;
};

struct SlideCandidate {
  ModuleId module;
  LoadBias slide;
  /// How many distinct addresses it puts into the image, and how many of those make sense there.
  uint64_t inside = 0;
  uint64_t explained = 0;
  /// The function that it makes the hottest.
  std::string hottest;

  int64_t score() const { return static_cast<int64_t>(2 * explained - inside); }
};

}  // namespace tarry
