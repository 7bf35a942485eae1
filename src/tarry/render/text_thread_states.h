#pragma once

#include <tarry/analysis/thread_states.h>
#include <tarry/render/terminal.h>

namespace tarry {

std::string render_thread_states(std::span<const ThreadStates> threads, size_t omitted, const Terminal& terminal);

}  // namespace tarry
