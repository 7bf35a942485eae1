#pragma once

// Turns what a `NameSource` says into rows of a profile. Asking and interning are apart, so that a recorder can do the
// slow half without locking its profile.

#include <tarry/binary/name_source.h>
#include <tarry/model/profile.h>

namespace tarry {

/// A function's machine code, with the source position of every instruction.
struct DescribedCode {
  FileAddress start;
  std::string bytes;
  std::vector<std::pair<uint32_t, InlineChain>> spans;
  std::vector<std::pair<FileAddress, std::string>> targets;
};

DescribedCode describe_code(NameSource& names, const FunctionCode& code);
CodeBlock intern_code(Profile& profile, ModuleId module, const DescribedCode& code);

}  // namespace tarry
