#pragma once

// A coroutine's stack has no room for a signal, so each thread gets an alternate stack unless the program gives it one.
// The program is told only of its own.

#include <array>
#include <cstddef>

namespace tarry::runtime {

struct SignalStack {
  /// Handlers of the program's that ask for an alternate stack run here too.
  alignas(64) std::array<std::byte, 256U << 10U> bytes;
};

/// Null if there is no room.
SignalStack* allocate_signal_stack();
void free_signal_stack(SignalStack* stack);

/// The calling thread owns `stack` from now on. With null it keeps the one that it has, or gets one. False if it
/// cannot.
bool use_signal_stack(SignalStack* stack);
void give_up_signal_stack();

}  // namespace tarry::runtime
