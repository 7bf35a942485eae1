#pragma once

#include <sys/types.h>

#include <tarry/unwind/stack_window.h>

namespace tarry {

/// Copies a stack out of another process. The result is shorter than `buffer` where the stack ends.
unwind::StackWindow read_live_stack(pid_t tid, uint64_t address, std::span<uint8_t> buffer);

}  // namespace tarry
