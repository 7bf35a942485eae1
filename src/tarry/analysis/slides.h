#pragma once

#include <tarry/analysis/selection.h>
#include <tarry/model/slides.h>

namespace tarry {

struct Slides {
  struct Placed {
    Mapping mapping;
    /// The self weight in its module.
    Weight weight;
  };

  /// Those with a known slide first, then by weight.
  std::vector<Placed> images;
  /// For the binaries whose place the trace does not give. Best first.
  std::vector<SlideCandidate> candidates;
};

/// Where the modules of the query's process were loaded.
std::vector<Slides::Placed> list_placed_images(const Profile& profile, const Selection& selection, const Query& query);

std::vector<UnplacedAddress> find_unplaced_addresses(const Profile& profile, const CallTree& tree);

}  // namespace tarry
