#pragma once

// The timers' signal is the one that the C library keeps for cancelling threads. Its functions let no program block,
// reset, handle or wait for that signal, so every other one stays the program's, and nothing has to be pretended.

#include <csignal>
#include <cstdint>

namespace tarry::runtime {

constexpr int kTickSignal = 32;
constexpr uint64_t kTickSignalBit = uint64_t{1} << (kTickSignal - 1U);

/// The kernel's `struct sigaction`.
struct KernelAction {
  sighandler_t handler;
  uint64_t flags;
  void* restorer;
  uint64_t mask;
};

void handle_tick_signal();
/// The id of a running timer for the calling thread; negative if there can be none.
int create_tick_timer();

}  // namespace tarry::runtime
