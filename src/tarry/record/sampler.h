#pragma once

#include <span>
#include <string>

#include <tarry/base/time.h>

namespace tarry {

/// One way of observing a program. It fills a `LiveProfile`.
class Sampler {
 public:
  virtual ~Sampler() = default;

  /// The recording starts now. Samples from before `keep_from` are dropped.
  virtual void start(Nanoseconds started, Nanoseconds keep_from) = 0;
  /// Accounts for the time up to now, and leaves out what follows until `resume`.
  virtual void pause() = 0;
  virtual void resume(Nanoseconds keep_from) = 0;
  /// Returns when there may be something to collect, and within 20 ms. It may return early if a descriptor is readable.
  virtual void wait(std::span<const int> descriptors) = 0;
  virtual void collect() = 0;
  /// A timed run of the program has succeeded, and another may follow.
  virtual void end_run(Nanoseconds /*duration*/) {}
  /// The recorder has waited for this process, which took `cpu_time` with the children that it waited for.
  virtual void reaped(int /*pid*/, Nanoseconds /*cpu_time*/) {}
  /// For the live line; empty leaves it to the count of samples.
  virtual std::string describe_progress() const { return {}; }
  /// After the last `collect`.
  virtual void finish() {}
};

}  // namespace tarry
