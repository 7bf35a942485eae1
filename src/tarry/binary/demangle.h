#pragma once

#include <string>
#include <string_view>

#include <tarry/base/source_frame.h>

namespace tarry {

/// Whether `name` is a mangled C++ or Rust name.
bool is_mangled(std::string_view name);

/// The name that a programmer would write: demangled, without Rust's hash and escapes, and without the suffix of a
/// compiler's clone such as `.constprop.0`. Names that another tool has demangled are tidied in the same way.
std::string demangle(std::string_view name);

/// A frame in the function `name`, demangled. A name that is only an address makes a function without a symbol.
SourceFrame frame_named(std::string_view name);

}  // namespace tarry
