#include <algorithm>

#include <tarry/formats/instruments/stacks.h>

namespace tarry::instruments {

std::optional<AddressStyle> style_by_alignment(std::span<const uint64_t> addresses) {
  constexpr size_t kFewestCallers = 2;
  const auto fits = [&](uint64_t leaf, uint64_t caller) {
    return addresses.size() > kFewestCallers && addresses[0] % 4 == leaf &&
           std::ranges::all_of(addresses.subspan(1),
                               [&](uint64_t each) { return !is_frame(each) || each % 4 == caller; });
  };
  if (fits(1, 0)) return AddressStyle::Raised;
  return fits(0, 2) ? std::optional(AddressStyle::Exact) : std::nullopt;
}

StackId intern_profile_stack(Profile& profile, ImageMap& images, Viewpoint viewpoint,
                             std::span<const uint64_t> addresses, AddressStyle style,
                             std::optional<RuntimeAddress> exact_leaf) {
  StackId stack;
  for (size_t index = addresses.size(); index-- > (exact_leaf ? 1 : 0);) {
    if (!is_frame(addresses[index])) continue;
    // Instruments copies the link register into frame 1 as it is.
    const uint64_t value = index == 1 ? images.without_signature(viewpoint, addresses[index]) : addresses[index];
    const RuntimeAddress address = style == AddressStyle::Raised ? call_site({value}) : RuntimeAddress{value};
    stack = profile.intern(Stack{stack, images.locate(viewpoint, address)});
  }
  return exact_leaf ? profile.intern(Stack{stack, images.locate(viewpoint, *exact_leaf)}) : stack;
}

StackId intern_raw_stack(Profile& profile, ImageMap& images, Viewpoint viewpoint, const RawStack& raw, StackId root) {
  if (!is_frame(raw.pc)) return root;
  const bool repeats_pc = !raw.callers.empty() && raw.callers.front() == raw.pc;
  const std::span<const uint64_t> callers = raw.callers.subspan(repeats_pc ? 1 : 0);
  StackId stack = root;
  const auto add = [&](RuntimeAddress address) {
    stack = profile.intern(Stack{stack, images.locate(viewpoint, address)});
  };
  for (const uint64_t caller : std::views::reverse(callers)) {
    if (is_frame(caller)) add(call_site({caller}));
  }

  const uint64_t link = images.without_signature(viewpoint, raw.link);
  if (is_frame(link) && (callers.empty() || callers.front() != link)) {
    // After a call has returned, the register still points into the function itself.
    const std::optional<RuntimeAddress> function = images.function_start(viewpoint, call_site({link}));
    if (function && function != images.function_start(viewpoint, {raw.pc})) add(call_site({link}));
  }
  add({raw.pc});
  return stack;
}

}  // namespace tarry::instruments
