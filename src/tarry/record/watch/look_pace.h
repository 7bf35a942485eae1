#pragma once

#include <algorithm>
#include <random>

#include <tarry/base/time.h>

namespace tarry {

/// When to look at the threads next.
class LookPace {
 public:
  explicit LookPace(Nanoseconds period) : period_(period) {}

  Nanoseconds next_round() const { return next_round_; }

  /// Call this after each round, which began at `began`. Gives the mean gap to the next one.
  Nanoseconds end_round(Nanoseconds began, bool saw_activity) {
    const Nanoseconds now = monotonic_now();
    if (saw_activity) active_at_ = now;
    // Looks thin out while nothing happens, and never take more than a part of a core.
    const Nanoseconds quiet_gap = std::clamp((now - active_at_) / 8, period_, 4 * period_);
    const Nanoseconds gap = std::max(quiet_gap, std::min(4 * (now - began), 20 * period_));
    // Even gaps could fall in step with a program that works to a timer.
    next_round_ = began + gap / 2 + jitter_() % gap;
    return gap;
  }

 private:
  Nanoseconds period_;
  Nanoseconds next_round_ = 0;
  Nanoseconds active_at_ = 0;
  std::minstd_rand jitter_;
};

}  // namespace tarry
