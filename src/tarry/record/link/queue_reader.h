#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <tarry/base/time.h>

namespace tarry {

/// Reads a `wire::NoticeQueue`.
template <class Queue>
class QueueReader {
 public:
  explicit QueueReader(const Queue& queue) : queue_(queue) {}

  /// Calls `take` with each notice that has been completed since the last call.
  template <class Take>
  void read(const Take& take) {
    const uint64_t begun = queue_.begun;
    if (begun == next_ && awaited_.empty()) return;
    const Nanoseconds now = monotonic_now();
    for (next_ = std::max(next_, begun - std::min<uint64_t>(begun, Queue::kCount)); next_ < begun; ++next_)
      awaited_.emplace_back(next_ + 1, now);
    for (const auto& [serial, since] : std::exchange(awaited_, {})) {
      const auto& slot = queue_.slots[(serial - 1) % Queue::kCount];
      if (slot.serial == serial) {
        const auto notice = slot.notice;
        if (slot.serial == serial) take(notice);
      } else if (now < since + kSecond) {  // Its writer may have been killed.
        awaited_.emplace_back(serial, since);
      }
    }
  }

 private:
  const Queue& queue_;
  uint64_t next_ = 0;
  /// Serials that have been given out, and when they were first looked for.
  std::vector<std::pair<uint64_t, Nanoseconds>> awaited_;
};

}  // namespace tarry
