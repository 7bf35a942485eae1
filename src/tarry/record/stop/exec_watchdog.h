#pragma once

// An exec ends the other threads of its process, and waits until a tracer has collected those that it traced. It holds
// the lock that attaching needs meanwhile. A sampler that attaches just then would wait for the exec, and the exec for
// it, so another thread has to do the collecting.

#include <sys/types.h>

#include <atomic>
#include <thread>

namespace tarry {

class ExecWatchdog {
 public:
  ExecWatchdog() : thread_([this](const std::stop_token& stop) { watch(stop); }) {}

  /// The sampler turns to a thread of process `pid`, or with zero to something that cannot block.
  void turn_to(pid_t pid) {
    process_ = pid;
    ++turns_;
  }

 private:
  void watch(const std::stop_token& stop) const;

  std::atomic<pid_t> process_ = 0;
  std::atomic<uint64_t> turns_ = 0;
  std::jthread thread_;
};

}  // namespace tarry
