#pragma once

#include <map>

#include <tarry/base/time.h>

namespace tarry {

/// Decides how long the reader sleeps. It takes samples in batches, except that a deep stack has to be completed at
/// once. So where one was seen, it wakes just after the next tick is due, which costs the program nothing.
class ReaderPace {
 public:
  explicit ReaderPace(Nanoseconds period) : period_(period) {}

  void start(Nanoseconds time) { started_ = time; }
  void saw_deep_stack(uint32_t cpu, Nanoseconds time) { deep_stacks_[cpu] = time; }
  /// Less than a second.
  Nanoseconds nap_at(Nanoseconds now);

 private:
  Nanoseconds period_;
  Nanoseconds started_ = 0;
  /// The latest on each CPU.
  std::map<uint32_t, Nanoseconds> deep_stacks_;
};

}  // namespace tarry
