#include <iostream>
#include <limits>

#include <fmt/core.h>

#include <cli/recording_command.h>
#include <tarry/base/error.h>
#include <tarry/record/process_list.h>
#include <tarry/render/text_table.h>

namespace tarry::cli {
namespace {

constexpr size_t kOfferedProcesses = 10;
constexpr const char* kNoTarget = "name a program (tarry record -- PROGRAM ARGS) or a running process (--pid, --name)";

int ask_for_process(const Console& console) {
  std::vector<ListedProcess> processes = Console::is_interactive() ? busiest_processes() : std::vector<ListedProcess>();
  if (processes.empty()) fail(kNoTarget, ErrorKind::Usage);
  processes.resize(std::min(processes.size(), kOfferedProcesses));
  TextTable table(
      {{"#", TextTable::Number}, {"pid", TextTable::Number}, {"CPU", TextTable::Number}, {"program", TextTable::Text}});
  size_t number = 0;
  for (const ListedProcess& each : processes) {
    table.add({{std::to_string(++number)},
               {std::to_string(each.pid)},
               {fmt::format("{:.0f}%", 100 * each.load)},
               {each.name}});
  }
  Console::print_aside(table.render(console.error_terminal()) + fmt::format("Record which (1 to {})? ", number));
  std::string answer;
  std::getline(std::cin, answer);
  const uint64_t choice = parse_unsigned(trim(answer)).value_or(0);
  if (choice == 0 || choice > number) fail(kNoTarget, ErrorKind::Usage);
  return processes[choice - 1].pid;
}

class RecordCommand final : public RecordingCommand {
  void declare_own(Arguments& arguments) override {
    arguments.option("--pid", "N", "Record a running process, which runs on afterwards",
                     [this](const std::string& text) {
                       const uint64_t pid = parse_number(text);
                       if (pid == 0 || pid > std::numeric_limits<int>::max())
                         fail("that is no process id", ErrorKind::Usage);
                       options_.pid = static_cast<int>(pid);
                     });
    arguments.option("--name", "NAME", "The same, by the name of its program",
                     [this](const std::string& text) { name_ = text; });
  }

  Subject choose_subject(Console& console) override {
    const bool launches = !options_.command.empty();
    if ((launches && (options_.pid || name_)) || (options_.pid && name_)) {
      fail("give only one of a program, --pid and --name", ErrorKind::Usage);
    }
    if (launches) return {.name = options_.command.front()};
    if (!options_.environment.empty()) fail("--env needs a program to launch", ErrorKind::Usage);
    if (!options_.pid) options_.pid = name_ ? process_named(*name_) : ask_for_process(console);
    return {.name = program_name_of(*options_.pid)};
  }

  std::optional<std::string> name_;
};

}  // namespace

const CommandEntry kRecordCommand{"record", "Record where a program's time goes", make_command<RecordCommand>};

}  // namespace tarry::cli
