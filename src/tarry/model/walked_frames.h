#pragma once

#include <tarry/model/profile.h>
#include <tarry/unwind/stack_walk.h>

namespace tarry {

/// The stack that has `frame` called from `caller`. A region's module is its id in the profile.
inline StackId add_frame(Profile& profile, StackId caller, const unwind::WalkedFrame& frame) {
  if (frame.region == nullptr) return profile.add_marker(caller, marker::kUnknown);
  if (frame.region->is_hidden && caller) return caller;
  const ModuleId module{frame.region->module};
  return profile.intern(Stack{caller, frame.is_signal_frame
                                          ? profile.marker_location(marker::kSignalFrame, module)
                                          : profile.location_at(module, to_file(frame.address, frame.region->bias))});
}

}  // namespace tarry
