#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tarry {

/// The numbers are stored in `.tarry` files.
enum class Severity : uint8_t {
  Note = 0,
  Warning = 1,  ///< The answer is incomplete or uncertain.
  Error = 2,    ///< The reason why there is no answer.
};

/// Something the user should know. The message gives the cause and the fix; docs/diagnostics.md lists the codes.
struct Diagnostic {
  std::string code;
  Severity severity = Severity::Warning;
  std::string message;

  bool operator==(const Diagnostic&) const = default;
};

using Diagnostics = std::vector<Diagnostic>;

constexpr std::string_view name_of(Severity severity) {
  switch (severity) {
    case Severity::Note:
      return "note";
    case Severity::Warning:
      return "warning";
    default:
      return "error";
  }
}

}  // namespace tarry
