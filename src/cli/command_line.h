#pragma once

#include <cli/command.h>

namespace tarry::cli {

/// The command that `words` ask for, with its options set. Null if they ask for help or the version, which is then
/// printed. Throws a usage error.
std::unique_ptr<Command> parse_command_line(std::vector<std::string> words, Console& console);

}  // namespace tarry::cli
