#pragma once

// The state of a thread that a signal has interrupted.

#include <ucontext.h>

#include <tarry/unwind/cpu.h>

namespace tarry::runtime {

unwind::Registers registers_in(const mcontext_t& state);

/// Whether the kernel has wound the thread back to make a system call again, which a signal could have ended instead.
bool is_about_to_restart(const mcontext_t& state);
/// Makes that call return EINTR.
void fail_interrupted_call(mcontext_t& state);

}  // namespace tarry::runtime
