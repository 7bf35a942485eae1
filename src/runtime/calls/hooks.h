#pragma once

namespace tarry::runtime {

/// One for each `SledKind`, in that order. They keep every register that can hold an argument or a result.
extern "C" [[gnu::visibility("hidden")]] void* const tarry_sled_hooks[6];

/// Before the first sled is patched.
void prepare_sled_hooks();

}  // namespace tarry::runtime
