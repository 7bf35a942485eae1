#pragma once

#include <deque>

#include <tarry/formats/instruments/stacks.h>

namespace tarry::instruments {

/// Makes stacks of the `frame` elements of an XML export, or of the bare addresses that older ones have.
class XmlFrames {
 public:
  XmlFrames(Profile& profile, ImageMap& images) : profile_(profile), images_(images) {}

  /// Returns the frame's index.
  uint64_t add(uint64_t address, std::string_view name, std::optional<ImageMap::Handle> image, StringId file,
               uint32_t line);

  /// Both take their frames leaf first. `label` starts with the name of the leaf.
  StackId stack_of_frames(Viewpoint viewpoint, std::span<const uint64_t> indexes);
  StackId stack_of_addresses(Viewpoint viewpoint, std::span<const uint64_t> addresses, std::string_view label);

  StackId with_leaf_at(StackId stack, Viewpoint viewpoint, RuntimeAddress address);

 private:
  struct WrittenFrame {
    uint64_t address = 0;
    StringId name;
    StringId file;
    uint32_t line = 0;
    /// Set when the frame first appears without others inlined at its address.
    LocationId location;
    std::optional<ImageMap::Handle> image;
  };

  LocationId locate(Viewpoint viewpoint, std::span<const uint64_t> chain);

  Profile& profile_;
  ImageMap& images_;
  std::deque<WrittenFrame> frames_;
  std::optional<AddressStyle> style_;
  /// The image with which a guided sample's exact address goes.
  std::map<ModuleId, ImageMap::Handle> image_of_module_;
};

}  // namespace tarry::instruments
