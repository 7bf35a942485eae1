#include <algorithm>
#include <csignal>

#include <fmt/core.h>

#include <cli/page_output.h>
#include <cli/progress_line.h>
#include <cli/recording_command.h>
#include <cli/reports.h>
#include <cli/template_flags.h>
#include <tarry/base/path.h>
#include <tarry/base/printable.h>
#include <tarry/base/text.h>
#include <tarry/record/templates.h>
#include <tarry/record/xctrace.h>
#include <tarry/render/text_messages.h>
#include <tarry/render/text_rankings.h>
#include <tarry/render/text_summary.h>
#include <tarry/workflow/output.h>

namespace tarry::cli {
namespace {

constexpr std::array<std::string_view, 2> kRecorders{"tarry", "xctrace"};
constexpr uint64_t kHighestRate = 1'000'000;
constexpr uint64_t kWidestSample = 1U << 30U;
constexpr uint64_t kMostRuns = 1'000'000;
constexpr size_t kSummaryRows = 15;
constexpr size_t kSummaryCauses = 5;

Renderers summarize(OpenProfile& opened, Template what) {
  if (what == Template::Alloc) return heap_report(opened, {.top = kSummaryRows});
  if (what == Template::Calls) return calls_report(opened, {.top = kSummaryRows});
  if (what == Template::Causal) return causal_report(opened, {}, kSummaryCauses);
  const Hotspots hotspots = opened.hotspots({.top = kSummaryRows, .hides_specks = true});
  return {
      .text = [&opened, hotspots](
                  const Terminal& terminal) { return render_hotspots(hotspots, opened.selection().tree, terminal); },
      .next =
          [what, hotspots](const NextStep& next) {
            return what == Template::Counters ? next.run("counters", "--sort 1")
                                              : next.look_into(hotspots.ranking.rows, hotspots.threads);
          }};
}

std::string_view event_noun(Template what) {
  if (what == Template::Calls) return "call";
  return what == Template::Alloc ? "allocation" : "sample";
}

class ProgressDisplay final : public RecordObserver {
 public:
  ProgressDisplay(const Console& console, const RecordOptions& options)
      : console_(console), noun_(event_noun(options.what)), shows_keys_(options.pid && Console::is_interactive()) {}

  void on_progress(const RecordProgress& progress) override {
    line_.show(fmt::format(
        "tarry: {:.1f} s, {}{}{}", share(progress.elapsed, kSecond),
        progress.news[0] != 0 ? printable(progress.news.data()) : format_count(progress.samples, noun_),
        progress.is_paused ? ", paused" : "", shows_keys_ ? " (Enter pauses and resumes, Ctrl-C ends)" : ""));
  }

  void on_store_failure(const std::string& reason) override {
    line_.clear();
    console_.print_error(reason + ". Recording has stopped; the program runs on until it ends or you press Ctrl-C.");
  }

 private:
  const Console& console_;
  std::string_view noun_;
  bool shows_keys_;
  LiveLine line_;
};

}  // namespace

void RecordingCommand::declare(Arguments& arguments) {
  arguments.option("-t,--template", "NAME",
                   "What to record: time (the default), wall, counters, alloc, causal or calls",
                   [this](const std::string& text) { template_ = text; });
  arguments.suggest(kTemplateNames);
  arguments.flag("-l,--list-templates", "List the templates", lists_templates_);
  arguments.option("--event", "NAME[,NAME]", "Sample these events; it implies -t counters",
                   [this](const std::string& text) {
                     for (const std::string_view name : split(text, ',')) options_.events.emplace_back(trim(name));
                   });
  arguments.option("--sample", "BYTES", "With -t alloc, record about one block in this many bytes, such as 512K",
                   [this](const std::string& text) {
                     options_.sample_bytes = parse_size(text);
                     if (options_.sample_bytes == 0 || options_.sample_bytes > kWidestSample)
                       fail("it must be from 1 to 1G", ErrorKind::Usage);
                   });
  arguments.option("--thread", "NAME|TID", "Record only the threads that match",
                   [this](const std::string& text) { options_.thread = text; });
  arguments.option("-o,--output", "FILE", "The default is PROGRAM_TEMPLATE_DATE_TIME.tarry",
                   [this](const std::string& path) {
                     if (path == "-") fail("standard output belongs to the program. Name a file.", ErrorKind::Usage);
                     output_ = path;
                   });
  arguments.flag("-f,--force", "Replace an existing profile", force_);
  arguments.flag("--open", "Open the profile in a browser when recording ends", opens_page_);
  arguments.option("--time-limit", "TIME", "Stop after this long: 500ms, 5s, 1m", [this](const std::string& text) {
    options_.time_limit = parse_duration(text);
    if (options_.time_limit == 0U) fail("it must be more than 0", ErrorKind::Usage);
  });
  arguments.option("--delay", "TIME", "Leave out this much of the program's start",
                   [this](const std::string& text) { options_.delay = parse_duration(text); });
  arguments.option("--rate", "HZ", "Samples a second for each thread (default 1000)", [this](const std::string& text) {
    const uint64_t rate = parse_number(text);
    if (rate == 0 || rate > kHighestRate) fail("it must be from 1 to " + format_count(kHighestRate), ErrorKind::Usage);
    options_.rate = static_cast<uint32_t>(rate);
    has_rate_ = true;
  });
  arguments.choice("--sampler", "NAME", "auto (the default), perf, timer, or stop, which can cut system calls short",
                   kSamplerNames, [this](size_t index) { options_.sampler = static_cast<SamplerKind>(index); });
  arguments.flag("--keep-args", "Store all arguments of child processes; they may hold passwords",
                 options_.keeps_arguments);
  arguments.flag("--follow-daemons", "Record until the processes that the program leaves behind have ended too",
                 options_.follows_daemons);
  arguments.option("-e,--env", "NAME=VALUE", "Set a variable for the program", [this](const std::string& text) {
    if (text.starts_with('=') || !contains(text, "=")) fail("write it as NAME=VALUE", ErrorKind::Usage);
    options_.environment.push_back(text);
  });
  arguments.choice("--recorder", "NAME", "tarry, or xctrace (the default on macOS)", kRecorders,
                   [this](size_t index) { uses_xctrace_ = index == 1; });
  arguments.option("--repeat", "N", "Run the program this many times, or until it fails",
                   [this](const std::string& text) {
                     if (parse_number(text) == 0 || parse_number(text) > kMostRuns)
                       fail("it must be from 1 to " + format_count(kMostRuns), ErrorKind::Usage);
                     options_.repeat = static_cast<uint32_t>(parse_number(text));
                   });
  declare_own(arguments);
  declare_tracing_flags(arguments, options_.tracing);
  declare_causal_flags(arguments, options_.causal, has_causal_flags_);
  arguments.trailing_command(options_.command);
}

int RecordingCommand::run(Console& console) {
  if (lists_templates_) {
    if (uses_xctrace_) return list_xctrace_templates();
    Console::print(describe_templates());
    return exit_status::kAnswer;
  }
  choose_template();
  const Subject subject = choose_subject(console);
  if (subject.status != 0) return subject.status;
  IfTaken if_taken = force_ ? IfTaken::Replace : IfTaken::Refuse;
  if (output_.empty()) {
    output_ = default_profile_path(subject.folder, subject.name, template_, uses_xctrace_ ? ".trace" : ".tarry");
    if_taken = IfTaken::AddNumber;
  }
  if (!subject.working_folder.empty() && !is_same_file(subject.working_folder, ".")) {
    output_ = std::filesystem::absolute(to_path(output_)).string();
    std::filesystem::current_path(to_path(subject.working_folder));
  }
  if (!uses_xctrace_) return record_with_own_recorder(console, if_taken);
  if (if_taken == IfTaken::AddNumber) output_ = unused_path(output_);
  record_with_xctrace(options_, template_, output_, force_);
  return present_profile(console) ? exit_status::kAnswer : exit_status::kNothingToReport;
}

void RecordingCommand::choose_template() {
  const bool has_tracing_flags = options_.tracing != TracingOptions();
  if (template_.empty() && has_tracing_flags) template_ = "calls";
  if (template_.empty() && has_causal_flags_) template_ = "causal";
  if (template_.empty()) template_ = options_.events.empty() ? "time" : "counters";
  if (uses_xctrace_ && options_.repeat > 1) fail("--repeat does not work with xctrace", ErrorKind::Usage);
  const bool has_own_flags =
      options_.sampler != SamplerKind::Auto || options_.keeps_arguments || options_.follows_daemons;
  if ((uses_xctrace_ || kRecordsForWindows) && has_own_flags)
    fail("--sampler, --keep-args and --follow-daemons need tarry's recorder for Linux", ErrorKind::Usage);
  if (uses_xctrace_) return;
  options_.what = template_named(template_);
  template_ = options_.template_name();
  if (!options_.events.empty() && options_.what != Template::Counters)
    fail("--event goes with -t counters", ErrorKind::Usage);
  if (options_.sample_bytes > 0 && options_.what != Template::Alloc)
    fail("--sample goes with -t alloc", ErrorKind::Usage);
  if (has_rate_ && !options_.runtime_name().empty())
    fail("--rate goes with -t time, wall or counters", ErrorKind::Usage);
  if (has_tracing_flags && options_.what != Template::Calls)
    fail("the flags of call tracing go with -t calls", ErrorKind::Usage);
  if (has_causal_flags_ && options_.what != Template::Causal)
    fail("the flags of causal profiling go with -t causal", ErrorKind::Usage);
}

int RecordingCommand::record_with_own_recorder(const Console& console, IfTaken if_taken) {
  const RecordOutcome outcome = [&] {
    ProgressDisplay display(console, options_);
    return or_fail(record_to_file(options_, output_, if_taken, display));
  }();
  Console::survive_closed_pipes();  // The program's status counts for more than a summary that nobody reads.
  if (if_taken != IfTaken::AddNumber && !outcome.path.empty() && !is_same_file(outcome.path, output_) &&
      outcome.path != output_)
    console.print_error(output_ + " was moved or replaced during the recording. The profile is in " + outcome.path);
  output_ = outcome.path;
  // A device or a pipe cannot be read back.
  std::error_code error;
  const bool is_kept = std::filesystem::is_regular_file(to_path(output_), error);
  if (is_kept) {
    const Result<bool> presented = guarded([&] { return present_profile(console); });
    if (!presented && outcome.store_failure.empty())
      fail(fmt::format("the profile is in {}, but cannot be shown: {}", output_, presented.error().message));
  }
  if (!outcome.store_failure.empty())
    fail(outcome.store_failure + (is_kept ? ". What was recorded before that is in " + output_ : ""));
  return outcome.exit_status;
}

bool RecordingCommand::present_profile(const Console& console) const {
  // The first event follows CPU time among the metrics.
  const bool has_events = options_.what == Template::Counters;
  const std::unique_ptr<OpenProfile> opened =
      or_fail(OpenProfile::open(output_, {{.on_progress = show_bytes("reading")}, {.metric = has_events ? "1" : ""}}));
  const Selection& selection = opened->selection();
  const Renderers summary = summarize(*opened, options_.what);
  const bool has_answer = std::ranges::count(opened->diagnostics(), Severity::Error, &Diagnostic::severity) == 0;
  const Terminal terminal = console.error_terminal();
  std::string text = "\n" + render_heading(output_, opened->profile(), selection, summary.facts, terminal);
  for (const std::string& part :
       {has_answer ? summary.text(terminal) : "", render_diagnostics(opened->diagnostics(), terminal)}) {
    if (!part.empty()) text += "\n" + part;
  }
  if (has_answer) text += render_next(summary.next(NextStep(*opened, "")), terminal);
  Console::print_aside(text);
  if (has_answer && opens_page_) show_recording(output_, force_, console);
  return has_answer;
}

}  // namespace tarry::cli
