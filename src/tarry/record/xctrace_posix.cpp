#include <unistd.h>

#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include <tarry/base/error.h>
#include <tarry/record/process/tool.h>
#include <tarry/record/templates.h>
#include <tarry/record/xctrace.h>

namespace tarry {
namespace {

namespace fs = std::filesystem;

ToolResult run_xctrace(std::vector<std::string> words, bool captures_errors = false) {
  if (const char* chosen = std::getenv("XCTRACE_BIN")) {
    words.insert(words.begin(), chosen);
  } else {
    words.insert(words.begin(), {"xcrun", "xctrace"});
  }
  const Result<ToolResult> result =
      guarded([&] { return run_tool({.command = words, .captures_errors = captures_errors}); });
  if (!result) fail(result.error().message + ". This recorder needs a Mac with Xcode, or XCTRACE_BIN set.");
  return *result;
}

bool is_trace_bundle(const fs::path& path) {
  return fs::exists(path / "form.template") || fs::exists(path / "corespace");
}

std::vector<std::string> record_arguments(const RecordOptions& options, const std::string& template_name,
                                          const fs::path& output) {
  if (options.delay > 0 || !options.thread.empty() || !options.events.empty() || options.rate != RecordOptions().rate) {
    fail(
        "xctrace has no --delay, --thread, --event or --rate. Use a .tracetemplate file, or narrow the report with "
        "--window-ms and --thread.",
        ErrorKind::Usage);
  }
  std::vector<std::string> words{"record", "--template", instruments_template(template_name), "--output", output};
  if (options.time_limit) {
    words.insert(words.end(),
                 {"--time-limit", fmt::format("{}ms", (*options.time_limit + kMillisecond - 1) / kMillisecond)});
  }
  for (const std::string& setting : options.environment) words.insert(words.end(), {"--env", setting});
  if (options.pid) {
    words.insert(words.end(), {"--attach", std::to_string(*options.pid)});
  } else {
    words.insert(words.end(), {"--target-stdin", "-", "--target-stdout", "-", "--launch", "--"});
    words.insert(words.end(), options.command.begin(), options.command.end());
  }
  return words;
}

}  // namespace

void record_with_xctrace(const RecordOptions& options, const std::string& template_name, const std::string& path,
                         bool force) {
  const fs::path destination = path.substr(0, path.find_last_not_of('/') + 1);
  if (destination.extension() != ".trace") fail("the name of xctrace's output must end in .trace", ErrorKind::Usage);
  const bool replaces = fs::exists(destination);
  if (replaces && !force) fail(path + " exists. Replace it with --force.");
  if (replaces && !is_trace_bundle(destination)) fail(path + " is not a trace, so it is not replaced");

  // The old trace stays until there is a new one.
  const fs::path output =
      replaces ? fs::path(destination).replace_extension(fmt::format("{}.trace", getpid())) : destination;
  // The program may share the stream, and must not lose its terminal.
  const bool is_watched = isatty(STDERR_FILENO) == 0;
  const ToolResult result = run_xctrace(record_arguments(options, template_name, output), is_watched);
  if (!is_trace_bundle(output)) {
    fail(fmt::format("xctrace ended with status {} and left no trace. {}", result.status,
                     is_watched && result.output.empty() ? "It printed nothing on standard error."
                                                         : "If it gave a reason, that is above."));
  }
  if (!replaces) return;
  fs::remove_all(destination);
  fs::rename(output, destination);
}

int list_xctrace_templates() { return run_xctrace({"list", "templates"}).status; }

void sign_for_profiling(const std::string& program) {
  const std::string entitlements = program + ".entitlements";
  std::ofstream(entitlements)
      << R"(<?xml version="1.0" encoding="UTF-8"?>)"
         R"(<plist version="1.0"><dict><key>com.apple.security.get-task-allow</key><true/></dict></plist>)";
  const int status = run_tool({{"codesign", "-s", "-", "-f", "--entitlements", entitlements, program}}).status;
  fs::remove(entitlements);
  if (status != 0) fail(fmt::format("codesign ended with status {} on {}. Its own message is above.", status, program));
}

}  // namespace tarry
