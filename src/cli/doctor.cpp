#include <array>

#include <fmt/core.h>

#include <cli/command.h>
#include <tarry/render/text_summary.h>
#include <tarry/workflow/check_program.h>

namespace tarry::cli {
namespace {

void print_checkups(const std::string& title, const std::vector<Checkup>& checkups, const Terminal& terminal) {
  constexpr std::array kWords{"yes", "partly", "no"};
  constexpr std::array kStyles{Style::Cool, Style::Warm, Style::Hot};
  Console::print(terminal.line(title, Style::Bold));
  for (const Checkup& checkup : checkups) {
    const std::string text = fmt::format("{}. {}", kWords[checkup.verdict], checkup.detail);
    Console::print(render_message(checkup.topic, kStyles[checkup.verdict],
                                  checkup.detail.empty() ? kWords[checkup.verdict] : text, terminal));
  }
}

class DoctorCommand final : public Command {
  void declare(Arguments& arguments) override {
    arguments.positional("PROGRAM", "Also check what this program's build lacks",
                         [this](const std::string& name) { program_ = name; });
  }

  int run(Console& console) override {
    const std::vector<Checkup> build = program_.empty() ? std::vector<Checkup>() : or_fail(check_program(program_));
    const Terminal terminal = console.output_terminal();
    print_checkups("What this user can record here", check_machine(), terminal);
    if (!program_.empty()) {
      Console::print("\n");
      print_checkups("What " + program_ + " has", build, terminal);
    }
    return exit_status::kAnswer;
  }

  std::string program_;
};

}  // namespace

const CommandEntry kDoctorCommand{"doctor", "Say what can be recorded here, and how to allow more",
                                  make_command<DoctorCommand>};

}  // namespace tarry::cli
