#pragma once

#include <chrono>
#include <cstdint>

namespace tarry {

using Nanoseconds = uint64_t;

constexpr Nanoseconds kMicrosecond = 1'000;
constexpr Nanoseconds kMillisecond = 1'000'000;
constexpr Nanoseconds kSecond = 1'000'000'000;

template <class Clock>
Nanoseconds now_on() {
  return static_cast<Nanoseconds>(std::chrono::nanoseconds(Clock::now().time_since_epoch()).count());
}

/// On Linux this is CLOCK_MONOTONIC, which also stamps perf records.
inline Nanoseconds monotonic_now() { return now_on<std::chrono::steady_clock>(); }
inline Nanoseconds unix_now() { return now_on<std::chrono::system_clock>(); }

}  // namespace tarry
