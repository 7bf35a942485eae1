#include <cli/command_line.h>
#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/render/json.h>

namespace tarry::cli {
namespace {

int status_for(ErrorKind kind, const Command* command) {
  switch (kind) {
    case ErrorKind::Usage:
      return exit_status::kUsage;
    case ErrorKind::ProgramNotFound:
      return exit_status::kProgramNotFound;
    case ErrorKind::ProgramNotRunnable:
      return exit_status::kProgramNotRunnable;
    default:
      return command != nullptr ? command->failure_status() : exit_status::kFailure;
  }
}

/// `cargo tarry ARGS` runs `cargo-tarry tarry ARGS`.
std::vector<std::string> words_of(std::span<char*> arguments) {
  std::vector<std::string> words(arguments.begin() + 1, arguments.end());
  if (base_name(arguments.front()) != "cargo-tarry") return words;
  if (!words.empty() && words.front() == "tarry") words.erase(words.begin());
  words.insert(words.begin(), "cargo");
  return words;
}

int run(std::span<char*> arguments) {
  Console console;
  std::unique_ptr<Command> command;
  const Result<int> status = guarded([&] {
    command = parse_command_line(words_of(arguments), console);
    const int own_status = command ? command->run(console) : exit_status::kAnswer;
    Console::flush();
    return own_status;
  });
  if (status) return *status;

  const Error& error = status.error();
  console.print_error(error.message);
  if (console.wants_json) {
    const Diagnostic diagnostic{error.kind == ErrorKind::Usage ? "usage" : "failure", Severity::Error, error.message};
    std::fputs(diagnostics_json({diagnostic}).c_str(), stdout);
  }
  return status_for(error.kind, command.get());
}

}  // namespace
}  // namespace tarry::cli

int main(int argc, char** argv) { return tarry::cli::run({argv, argv + argc}); }
