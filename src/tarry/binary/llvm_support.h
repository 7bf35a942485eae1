#pragma once

// Private to this folder.

#include <optional>

#include <llvm/Support/Error.h>

#include <tarry/base/bytes.h>

namespace tarry {

/// The value, or nothing. A damaged part of a binary costs only the names in that part.
template <class T>
std::optional<T> value_of(llvm::Expected<T> expected) {
  if (expected) return std::move(*expected);
  llvm::consumeError(expected.takeError());
  return std::nullopt;
}

inline void ignore_error(llvm::Error error) { llvm::consumeError(std::move(error)); }

/// Makes x86 and arm64 known to LLVM's registry. It may be called any number of times.
void register_llvm_targets();

}  // namespace tarry
