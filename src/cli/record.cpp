#include <csignal>
#include <filesystem>

#include <fmt/core.h>

#include <cli/report_command.h>
#include <tarry/base/text.h>
#include <tarry/render/text_rankings.h>
#include <tarry/render/text_summary.h>
#include <tarry/workflow/record_to_file.h>

namespace tarry::cli {
namespace {

constexpr std::array<std::string_view, 1> kTemplates{"time"};
constexpr uint64_t kHighestRate = 1'000'000;
constexpr size_t kSummaryRows = 15;

class ProgressDisplay final : public RecordObserver {
 public:
  explicit ProgressDisplay(const Console& console) : console_(console) {}

  void on_progress(const RecordProgress& progress) override {
    line_.show(
        fmt::format("tarry: {:.1f} s, {}", share(progress.elapsed, kSecond), format_count(progress.samples, "sample")));
  }

  void on_store_failure(const std::string& reason) override {
    line_.clear();
    console_.print_error(reason + ". Recording has stopped; the program runs on until it ends or you press Ctrl-C.");
  }

 private:
  const Console& console_;
  LiveLine line_;
};

class RecordCommand final : public Command {
  void declare(Arguments& arguments) override {
    arguments.option("-t,--template", "NAME", "What to record: time (the default) samples CPU time",
                     [this](const std::string& text) { template_ = kTemplates[parse_choice(text, kTemplates)]; });
    arguments.option("-o,--output", "FILE", "The default is PROGRAM_TEMPLATE_DATE_TIME.tarry",
                     [this](const std::string& path) {
                       if (path == "-") fail("standard output belongs to the program. Name a file.", ErrorKind::Usage);
                       output_ = path;
                     });
    arguments.flag("-f,--force", "Replace an existing profile", force_);
    arguments.option("--time-limit", "TIME", "End the program after this long: 500ms, 5s, 1m",
                     [this](const std::string& text) {
                       options_.time_limit = parse_duration(text);
                       if (options_.time_limit == 0U) fail("it must be more than 0", ErrorKind::Usage);
                     });
    arguments.option("--delay", "TIME", "Leave out this much of the program's start",
                     [this](const std::string& text) { options_.delay = parse_duration(text); });
    arguments.option("--rate", "HZ", "Samples for each second of CPU time (default 1000)",
                     [this](const std::string& text) {
                       const uint64_t rate = parse_number(text);
                       if (rate == 0 || rate > kHighestRate)
                         fail("it must be from 1 to " + format_count(kHighestRate), ErrorKind::Usage);
                       options_.rate = static_cast<uint32_t>(rate);
                     });
    arguments.option("-e,--env", "NAME=VALUE", "Set a variable for the program", [this](const std::string& text) {
      if (text.starts_with('=') || !contains(text, "=")) fail("write it as NAME=VALUE", ErrorKind::Usage);
      options_.environment.push_back(text);
    });
    arguments.trailing_command(options_.command);
  }

  int failure_status() const override { return exit_status::kRecordFailure; }

  int run(Console& console) override {
    if (options_.command.empty()) fail("name a program: tarry record -- PROGRAM ARGS", ErrorKind::Usage);
    if (output_.empty()) output_ = default_profile_name(options_.command.front(), template_);
    const RecordOutcome outcome = record(console);
    std::signal(SIGPIPE, SIG_IGN);  // The program's status counts for more than a summary that nobody reads.
    // A device or a pipe cannot be read back.
    if (std::error_code error; std::filesystem::is_regular_file(output_, error)) print_summary(console);
    if (!outcome.store_failure.empty()) {
      fail(outcome.store_failure +
           ". Whatever was written before that is kept. Free some space, or record elsewhere with -o.");
    }
    return outcome.exit_status;
  }

  RecordOutcome record(const Console& console) const {
    ProgressDisplay display(console);
    return or_fail(record_to_file(options_, output_, force_, display));
  }

  void print_summary(const Console& console) const {
    const std::unique_ptr<OpenProfile> opened = or_fail(OpenProfile::open(output_, {}));
    const Selection& selection = opened->selection();
    const Hotspots hotspots =
        find_hotspots(opened->profile(), selection, {.top = kSummaryRows, .hides_specks = true}, opened->findings());
    const Terminal terminal = console.error_terminal();
    std::string text = "\n" + render_heading(output_, opened->profile(), selection, terminal);
    for (const std::string& part :
         {render_hotspots(hotspots, selection.tree, terminal), render_diagnostics(opened->diagnostics(), terminal)}) {
      if (!part.empty()) text += "\n" + part;
    }
    if (!selection.empty()) text += render_next(NextStep(*opened, "").look_into(hotspots.ranking.rows), terminal);
    Console::print_aside(text);
  }

  RecordOptions options_;
  std::string_view template_ = kTemplates.front();
  std::string output_;
  bool force_ = false;
};

}  // namespace

const CommandEntry kRecordCommand{"record", "Run a program and record where its time goes",
                                  make_command<RecordCommand>};

}  // namespace tarry::cli
