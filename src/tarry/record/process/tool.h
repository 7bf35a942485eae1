#pragma once

#include <string>
#include <vector>

namespace tarry {

struct ToolCall {
  std::vector<std::string> command;
  /// NAME=VALUE settings.
  std::vector<std::string> environment;
  bool captures_output = false;
  /// In place of the above. They are passed on too.
  bool captures_errors = false;
};

struct ToolResult {
  /// As a shell gives it.
  int status = 0;
  std::string output;
};

/// Runs another program to its end, on this terminal. Ctrl-C is left to the tool, and SIGTERM and SIGHUP reach it as
/// SIGINT, so it always gets to finish its work. Throws if it cannot start.
ToolResult run_tool(ToolCall call);

}  // namespace tarry
