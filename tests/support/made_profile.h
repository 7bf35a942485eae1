#pragma once

#include <tarry/model/profile.h>
#include <tarry/model/samples.h>

namespace tarry::testing {

/// A profile that a test spells out. Each sample comes a millisecond after the one before.
class MadeProfile {
 public:
  MadeProfile();

  /// `stack` is as in "main;run>inlined;libc:read": root first, with `>` before an inlined call, and perhaps a module
  /// before a colon. The default module is "app". Each function is on line 1 of NAME.c.
  MadeProfile& add(std::string_view stack, uint32_t milliseconds);
  MadeProfile& add(StackId stack, uint32_t milliseconds);
  StackId stack_of(std::string_view text);
  /// Later samples belong to this new thread.
  MadeProfile& on_thread(uint64_t pid, uint64_t tid, std::string_view name);

  /// The content of a `.tarry` file.
  std::string encode() const;

  Profile profile;
  SampleBatch samples;
  /// The thread, CPU and quality of the samples to come.
  Sample next;

 private:
  LocationId location_of(std::string_view text);
};

}  // namespace tarry::testing
