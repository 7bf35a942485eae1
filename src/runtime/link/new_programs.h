#pragma once

namespace tarry::runtime {

/// What the C library's `system` does, with the runtime in the shell.
int run_system(const char* command);

}  // namespace tarry::runtime
