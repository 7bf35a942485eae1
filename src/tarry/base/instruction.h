#pragma once

#include <optional>
#include <string>

#include <tarry/base/address.h>

namespace tarry {

/// One decoded machine instruction.
struct Instruction {
  FileRange range;
  std::string text;
  /// Where a direct call or jump goes.
  std::optional<FileAddress> target;
  /// A load shortly before, whose result this instruction uses. A cache miss there is often sampled here.
  std::optional<FileAddress> fed_by;
};

}  // namespace tarry
