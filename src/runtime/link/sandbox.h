#pragma once

// A program can tell the kernel to kill it for any system call that it does not make itself. So each seccomp filter is
// read as the program installs it, and from then on `system_call` fails where the filter would kill.

#include <linux/filter.h>

namespace tarry::runtime {

/// The program is about to install this filter, or with null to enter the strict mode.
void enter_sandbox(const sock_fprog* program);

}  // namespace tarry::runtime
