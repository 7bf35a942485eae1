#pragma once

#include <span>

#include <tarry/formats/instruments/image_map.h>

namespace tarry::instruments {

/// How the addresses of a `*-profile` table relate to the instructions that they stand for.
enum class AddressStyle : uint8_t {
  Exact,  ///< Before Instruments 13.4, the leaf is exact and callers are lowered into their calls.
  Raised  ///< Since then every address is one too high, as a return address is.
};

/// The style of an arm64 stack, which alignment gives away. Nothing for other code.
std::optional<AddressStyle> style_by_alignment(std::span<const uint64_t> addresses);

/// Whether a value in a stack stands for a frame at all. Zero pads, and the two highest values mean "unknown".
constexpr bool is_frame(uint64_t value) { return value != 0 && value < ~uint64_t{0} - 1; }

/// `addresses` are leaf first. `exact_leaf` overrides the first.
StackId intern_profile_stack(Profile& profile, ImageMap& images, Viewpoint viewpoint,
                             std::span<const uint64_t> addresses, AddressStyle style,
                             std::optional<RuntimeAddress> exact_leaf = std::nullopt);

/// A stack as the kernel sampled it.
struct RawStack {
  uint64_t pc = 0;
  /// Return addresses, by frame pointers. They miss the caller of a function that has made no frame.
  std::span<const uint64_t> callers;
  /// The link register on arm64, and the top of the stack on x86-64. It may be that caller.
  uint64_t link = 0;
};

/// Adds `raw` beneath `root`.
StackId intern_raw_stack(Profile& profile, ImageMap& images, Viewpoint viewpoint, const RawStack& raw,
                         StackId root = {});

}  // namespace tarry::instruments
