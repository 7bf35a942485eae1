#include <algorithm>
#include <array>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <cli/command_line.h>
#include <cli/manual.h>
#include <tarry/base/error.h>
#include <tarry/base/path.h>
#include <tarry/base/text.h>
#include <tarry/workflow/cargo_runner.h>

namespace tarry::cli {
namespace {

constexpr std::array kCommands{
    &kRecordCommand,   &kCargoCommand,  &kViewCommand,   &kHotspotsCommand, &kCallgraphCommand, &kAnnotateCommand,
    &kCountersCommand, &kHeapCommand,   &kCausalCommand, &kCallsCommand,    &kDiffCommand,      &kMergeCommand,
    &kTocCommand,      &kEventsCommand, &kSlideCommand,  &kExportCommand,   &kDoctorCommand};

class Parser final : public Arguments {
 public:
  explicit Parser(const CommandEntry& entry) : app_(entry.summary, std::string("tarry ") + entry.name) {
    app_.get_formatter()->column_width(32);
  }

  using Arguments::flag;

  void flag(const std::string& names, const std::string& help, const std::function<void()>& handler) override {
    app_.add_flag_callback(names, handler, help)->group(group_);
  }

  void option(const std::string& names, const std::string& value_name, const std::string& help,
              const Handler& handler) override {
    const std::string name = names.substr(names.rfind(',') + 1);
    const auto handle_all = [handler, name](const CLI::results_t& values) {
      for (const std::string& value : values) {
        const Result<void> handled = guarded([&] { handler(value); });
        if (!handled) fail(name + ": " + handled.error().message, ErrorKind::Usage);
      }
      return true;
    };
    app_.add_option(names, handle_all, help)
        ->option_text(value_name)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->group(group_);
  }

  void positional(const std::string& name, const std::string& help, const Handler& handler) override {
    app_.add_option_function<std::string>(name, handler, help)->type_name("");
  }

  void positionals(const std::string& name, const std::string& help, const Handler& handler) override {
    const auto handle_all = [handler](const std::vector<std::string>& values) {
      std::ranges::for_each(values, handler);
    };
    app_.add_option_function<std::vector<std::string>>(name, handle_all, help)->type_name("");
  }

  void trailing_command(std::vector<std::string>& words) override {
    trailing_ = &words;
    app_.prefix_command();
    app_.footer("Words after -- are the program's.");
  }

  void begin_group(const std::string& title) override { group_ = title; }

  /// False if help was asked for.
  bool parse(std::vector<std::string> words) {
    const auto is_separator = [](const std::string& word) { return word == "--" || word == "---"; };
    // The library would go on reading options after `--`, so the program's words are kept from it.
    const auto separator = trailing_ != nullptr ? std::ranges::find_if(words, is_separator) : words.end();
    const std::vector<std::string> rest(separator, words.end());
    words.erase(separator, words.end());
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::CallForHelp&) {
      Console::print(app_.help());
      return false;
    } catch (const CLI::ParseError& error) {
      fail_in_usage(error.what());
    }
    if (trailing_ == nullptr) return true;
    *trailing_ = app_.remaining();
    if (!trailing_->empty() && trailing_->front().starts_with('-'))
      fail_in_usage("there is no option " + trailing_->front());
    trailing_->insert(trailing_->end(), rest.begin() + (trailing_->empty() && !rest.empty() ? 1 : 0), rest.end());
    return true;
  }

 private:
  [[noreturn]] void fail_in_usage(const std::string& message) const {
    fail(message + ". See: " + app_.get_name() + " --help", ErrorKind::Usage);
  }

  CLI::App app_;
  std::string group_ = "Options";
  std::vector<std::string>* trailing_ = nullptr;
};

std::string overview() {
  std::string text =
      "tarry shows where a native program spends its time and memory, and which change would pay.\n\n"
      "Usage: tarry record -- PROGRAM [ARGS...]\n"
      "       tarry [COMMAND] [FILE] [OPTIONS]\n\nCommands:\n";
  for (const CommandEntry* entry : kCommands) {
    text += "  " + std::string(entry->name).append(12, ' ').substr(0, 12) + entry->summary + "\n";
  }
  return text + "\nWithout a COMMAND, FILE gets the report that fits it. `tarry COMMAND --help` lists the options.\n";
}

/// Removes the command's name from `words`. Null if there is none.
const CommandEntry* take_command(std::vector<std::string>& words) {
  auto word = words.begin();
  // Only the flags that every command takes may come first.
  while (word != words.end() &&
         (*word == "--verbose" || word->starts_with("--color") || (word != words.begin() && word[-1] == "--color")))
    ++word;
  for (const CommandEntry* entry : kCommands) {
    if (word == words.end() || *word != entry->name) continue;
    words.erase(word);
    return entry;
  }
  std::error_code error;
  if (word != words.end() && word->find_first_of("-./") == std::string::npos &&
      !std::filesystem::exists(to_path(*word), error)) {
    fail(shell_quote(*word) + " is neither a command nor a file. See: tarry --help", ErrorKind::Usage);
  }
  return nullptr;
}

}  // namespace

void declare_console_flags(Arguments& arguments, Console& console) {
  static constexpr std::array<std::string_view, 3> kChoices{"auto", "always", "never"};
  arguments.choice("--color", "WHEN", "auto (the default), always or never", kChoices,
                   [&](size_t index) { console.color = static_cast<ColorChoice>(index); });
  arguments.flag("--verbose", "Say how the profile was read", console.is_verbose);
}

std::unique_ptr<Command> parse_command_line(std::vector<std::string> words, Console& console) {
  if (words.size() == 3 && words[0] == "help" && words[1] == "--as") {
    Console::print(write_manual(words[2], kCommands));
    return nullptr;
  }
#ifndef _WIN32
  if (words.size() > 1 && words.front() == kAsRunner) {
    Console::print(describe_runner_call(std::span(words).subspan(1)));
    return nullptr;
  }
#endif
  if (words.size() > 1 && words.front() == "help") words = {words[1], "--help"};
  if (words.empty() || words.front() == "help" || words.front() == "--help" || words.front() == "-h") {
    Console::print(overview());
    return nullptr;
  }
  if (words.front() == "--version") {
    Console::print("tarry " TARRY_VERSION "\n");
    return nullptr;
  }

  const CommandEntry* named = take_command(words);
  const CommandEntry& entry = named != nullptr ? *named : kFittingCommand;
  std::unique_ptr<Command> command = entry.make();
  Parser parser(entry);
  declare_console_flags(parser, console);
  command->declare(parser);
  return parser.parse(std::move(words)) ? std::move(command) : nullptr;
}

}  // namespace tarry::cli
