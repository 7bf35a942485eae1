#pragma once

// Gives every thread a timer on its own CPU time, which the kernel checks at its regular tick. That costs no interrupt
// of its own and needs no permission. The signal comes on the way back to the program, so it cuts no system call short.

#include <runtime/stacks/stack_tracker.h>

namespace tarry::runtime {

/// Once in each program, on its first thread. That thread then needs `start_ticks`.
void prepare_ticks();
/// For the calling thread, also in the child of a fork. New threads have this done for them.
void start_ticks();
void stop_ticks();

/// What a thread hands to one that it creates.
struct Inheritance {
  uint64_t origin = 0;
  Nanoseconds delay = 0;
};

// The runtime that uses the ticks defines these.

/// Nothing leaves the new thread alone. `body` is the address of its function.
std::optional<Inheritance> before_new_thread(uint64_t body, const WalkStart& from);
void on_thread_start(Inheritance inheritance);
/// However the thread ends, unless its whole process does.
void on_thread_end();
/// In the signal handler, with all signals blocked.
void on_tick(const unwind::Registers& at);

}  // namespace tarry::runtime
