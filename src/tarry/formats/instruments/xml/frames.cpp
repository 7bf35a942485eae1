#include <fmt/core.h>

#include <tarry/binary/demangle.h>
#include <tarry/formats/instruments/xml/frames.h>

namespace tarry::instruments {

uint64_t XmlFrames::add(uint64_t address, std::string_view name, std::optional<ImageMap::Handle> image, StringId file,
                        uint32_t line) {
  frames_.push_back({address, profile_.intern(name), file, line, {}, image});
  return frames_.size() - 1;
}

StackId XmlFrames::stack_of_frames(Viewpoint viewpoint, std::span<const uint64_t> indexes) {
  StackId stack;
  for (size_t end = indexes.size(); end > 0;) {
    // Different functions at one address are inlined into each other. The same function there is recursion.
    size_t start = end - 1;
    WrittenFrame& outer = frames_[indexes[start]];
    while (start > 0 && outer.address != 0 && frames_[indexes[start - 1]].address == outer.address &&
           frames_[indexes[start - 1]].name != outer.name) {
      --start;
    }
    const std::span<const uint64_t> chain = indexes.subspan(start, end - start);
    end = start;
    if (outer.address != 0 && !is_frame(outer.address)) continue;
    if (chain.size() == 1 && !outer.location) outer.location = locate(viewpoint, chain);
    stack = profile_.intern(Stack{stack, chain.size() == 1 ? outer.location : locate(viewpoint, chain)});
  }
  return stack;
}

LocationId XmlFrames::locate(Viewpoint viewpoint, std::span<const uint64_t> chain) {
  InlineChain names;
  for (const uint64_t index : std::views::reverse(chain)) {
    const WrittenFrame& frame = frames_[index];
    SourceFrame& named = names.emplace_back(frame.name ? frame_named(profile_[frame.name])
                                                       : frame_named(fmt::format("{:#x}", frame.address)));
    named.file = profile_[frame.file];
    named.line = frame.line;
  }
  const WrittenFrame& outer = frames_[chain.back()];
  if (outer.address == 0) return profile_.location_of(profile_.intern({}, names));

  const RuntimeAddress address = call_site({images_.without_signature(viewpoint, outer.address)});
  const std::optional<LocationId> in_image = outer.image ? images_.locate_in(*outer.image, address) : std::nullopt;
  const LocationId location = in_image ? *in_image : images_.locate(viewpoint, address);
  const ModuleId module = profile_[location].module;
  if (in_image && outer.image) image_of_module_[module] = *outer.image;
  // Where the user's slide has put the address elsewhere, the written name no longer applies.
  if (in_image || !module) {
    const FrameId frame = profile_.intern(module, names);
    const FrameId earlier = profile_[location].frame;
    // Without an image, two processes may have different functions at one address.
    if (earlier && !module && earlier != frame) return profile_.location_of(frame);
    if (!earlier) profile_.name_location(location, frame);
  }
  return location;
}

StackId XmlFrames::stack_of_addresses(Viewpoint viewpoint, std::span<const uint64_t> addresses,
                                      std::string_view label) {
  if (addresses.empty()) return {};
  // Only exports with exact addresses end their stacks with a zero.
  if (!style_)
    style_ = style_by_alignment(addresses).value_or(addresses.back() == 0 ? AddressStyle::Exact : AddressStyle::Raised);
  const StackId stack = intern_profile_stack(profile_, images_, viewpoint, addresses, *style_);
  const LocationId leaf = profile_[stack].location;
  if (!stack || profile_[leaf].module || profile_[leaf].frame) return stack;

  // Only leaves have names here. Using them would leave a function's time as a caller out of its total.
  const std::string_view name = label.substr(0, label.rfind(" ← ("));
  const Function function{.name = profile_.intern(fmt::format("{:#x}", addresses.front())),
                          .kind = FunctionKind::Unnamed,
                          .hint = profile_.intern(name.starts_with("0x") ? "" : demangle(name))};
  profile_.name_location(leaf, profile_.intern(Frame{profile_.intern(function)}));
  return stack;
}

StackId XmlFrames::with_leaf_at(StackId stack, Viewpoint viewpoint, RuntimeAddress address) {
  const Location written = profile_[profile_[stack].location];
  const auto image = image_of_module_.find(written.module);
  const std::optional<LocationId> in_image =
      image != image_of_module_.end() ? images_.locate_in(image->second, address) : std::nullopt;
  const LocationId leaf = in_image ? *in_image : images_.locate(viewpoint, address);
  if (!profile_[leaf].frame && profile_[leaf].module == written.module) profile_.name_location(leaf, written.frame);
  return profile_.intern(Stack{profile_[stack].caller, leaf});
}

}  // namespace tarry::instruments
