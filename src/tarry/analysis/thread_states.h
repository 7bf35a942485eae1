#pragma once

#include <tarry/analysis/selection.h>

namespace tarry {

/// How a thread's wall time divides. Threads that have one name and are parked in one place share a row.
struct ThreadStates {
  /// "lock", "sleep" and so on, and the function that waits for it.
  struct Reason {
    std::string_view on;
    std::string_view in;
    Nanoseconds total = 0;
  };

  std::string_view name;
  std::vector<uint64_t> tids;
  Nanoseconds running = 0;
  Nanoseconds runnable = 0;
  Nanoseconds blocked = 0;
  /// They add up to `blocked`, and the largest is first.
  std::vector<Reason> reasons;

  Reason main_reason() const { return reasons.empty() ? Reason() : reasons.front(); }
  Nanoseconds total() const { return running + runnable + blocked; }
};

/// The most active come first. Empty unless the selection is of whole threads' wall time.
std::vector<ThreadStates> find_thread_states(const Profile& profile, const Tally& tally, const Query& query,
                                             const Selection& selection);

}  // namespace tarry
