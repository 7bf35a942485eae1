#include <algorithm>

#include <fmt/core.h>

#include <cli/progress_line.h>
#include <cli/report_command.h>
#include <cli/symbol_flags.h>
#include <tarry/base/text.h>
#include <tarry/render/text_messages.h>
#include <tarry/render/text_summary.h>
#include <tarry/workflow/newest_profile.h>

namespace tarry::cli {
namespace {

TimeWindow parse_window(std::string_view text) {
  const size_t dots = text.find("..");
  if (dots == std::string_view::npos) fail("write it as START..END, such as 100..250", ErrorKind::Usage);
  TimeWindow window;
  if (dots > 0) window.start = parse_duration(text.substr(0, dots));
  if (dots + 2 < text.size()) window.end = parse_duration(text.substr(dots + 2));
  if (window.end <= window.start) fail("the end must come after the start", ErrorKind::Usage);
  return window;
}

}  // namespace

void declare_grouping(Arguments& arguments, Grouping& by) {
  arguments.choice("--by", "KIND", "function (the default), line, address, file, module, thread or process",
                   kGroupingNames, [&by](size_t index) { by = static_cast<Grouping>(index); });
}

void ReportCommand::declare(Arguments& arguments) {
  arguments.positional("FILE", "The profile; the default is the newest in this folder",
                       [this](const std::string& path) { path_ = path; });
  declare_own(arguments);
  arguments.flag("--json", "Print one JSON object", json_);
  arguments.option("--top", "N", "Show N rows (default 25); 0 shows all", [this](const std::string& text) {
    top_ = parse_number(text);
    has_top_ = true;
  });
  declare_selection(arguments);
  declare_symbols(arguments);
}

void ReportCommand::declare_selection(Arguments& arguments) {
  Query& query = options_.query;
  arguments.begin_group("Choosing samples and frames");
  const auto set_metric = [&](const std::string& text) { query.metric = text; };
  carried_option(arguments, "--metric", "NAME|INDEX", "Weigh by this metric, of those that `tarry events` lists",
                 set_metric);
  carried_option(arguments, "--event", "NAME", "Weigh by this counter event", set_metric);
  carried_option(arguments, "--pid", "PID", "Only this process",
                 [&](const std::string& text) { query.pid = parse_number(text); });
  carried_option(arguments, "--thread", "NAME|TID", "Only these threads; * and ? are wildcards",
                 [&](const std::string& text) { query.thread = text; });
  carried_option(arguments, "--run", "N", "This run of a file that holds several",
                 [this](const std::string& text) { options_.read.run = parse_number(text); });
  carried_option(arguments, "--window-ms", "A..B", "Only this part of the run, in milliseconds from its start",
                 [&](const std::string& text) { query.window = parse_window(text); });
  carried_option(arguments, "--root", "FUNCTION", "Only stacks through this function, from there on",
                 [&](const std::string& text) { query.root = as_reported(text); });
  carried_option(arguments, "--collapse", "PATTERN",
                 "Count the callees of these functions or modules, or of `system` code, as their own time",
                 [&](const std::string& text) { query.collapse.push_back(text); });
  arguments.flag("--no-inlines", "Charge inlined functions to the function that holds them", [this] {
    options_.query.inlines = false;
    carried_ += " --no-inlines";
  });
}

void ReportCommand::declare_symbols(Arguments& arguments) {
  arguments.begin_group("Finding names and source");
  carried_option(arguments, "-m,--binary", "FILE",
                 "A binary or debug file, used if its build id or UUID matches; or XRay's YAML map",
                 [&](const std::string& path) { options_.add_binary(path); });
  declare_symbol_flags([&](const auto&... option) { carried_option(arguments, option...); }, options_.symbols);
  carried_option(arguments, "--slide", "[IMAGE=]SLIDE",
                 "Where an image was loaded, if the trace does not say or is wrong", [this](const std::string& text) {
                   const size_t equals = text.rfind('=');
                   options_.read.slides.push_back({equals == std::string::npos ? "" : text.substr(0, equals),
                                                   {parse_number(text.substr(equals + 1))}});
                 });
  carried_option(arguments, "--source-root", "FOLDER", "Look for source files beneath this folder",
                 [this](const std::string& path) { options_.source_roots.push_back(path); });
}

void ReportCommand::carried_option(Arguments& arguments, const std::string& name, const std::string& value_name,
                                   const std::string& help, const Arguments::Handler& handler) {
  arguments.option(name, value_name, help, [this, name, handler](const std::string& value) {
    handler(value);
    carried_ += fmt::format(" {} {}", name.substr(name.rfind(',') + 1), shell_quote(value));
  });
}

int ReportCommand::run(Console& console) {
  console.wants_json = json_;
  check_own();
  prepare_symbol_search(options_.symbols);
  options_.read.on_progress = show_bytes("reading");
  if (report_other_file(path_, console)) return exit_status::kAnswer;
  const Nanoseconds started = monotonic_now();
  const std::unique_ptr<OpenProfile> opened =
      or_fail(OpenProfile::open(path_.empty() ? or_fail(newest_profile(".")) : path_, options_));
  if (console.is_verbose) {
    const Profile& profile = opened->profile();
    console.print_error(fmt::format("read {} as {} in {}: {}, {}", opened->path(), opened->format_name(),
                                    format_duration(monotonic_now() - started),
                                    format_count(profile.stacks().end_id() - 1, "stack node"),
                                    format_count(profile.locations().end_id() - 1, "location")));
  }
  report(*opened, console);
  Console::flush();
  const Diagnostics diagnostics = diagnostics_of(*opened);
  if (!json_ && has_answer(*opened) && !diagnostics.empty()) Console::print_aside("\n");
  if (!json_ || !has_answer(*opened)) Console::print_aside(render_diagnostics(diagnostics, console.error_terminal()));
  if (!next_.empty()) Console::print(render_next(next_, console.output_terminal()));
  return has_answer(*opened) ? answer_status() : exit_status::kNothingToReport;
}

Diagnostics ReportCommand::diagnostics_of(const OpenProfile& opened) const {
  Diagnostics diagnostics = opened.diagnostics();
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity == Severity::Error && !needs_samples()) diagnostic.severity = Severity::Note;
  }
  return diagnostics;
}

bool ReportCommand::has_answer(const OpenProfile& opened) const {
  return std::ranges::count(diagnostics_of(opened), Severity::Error, &Diagnostic::severity) == 0;
}

void ReportCommand::answer(const OpenProfile& opened, Console& console, const Renderers& renderers) {
  if (json_) {
    Console::print(renderers.json({opened.profile(), opened.selection(), diagnostics_of(opened)}));
  } else if (has_answer(opened)) {
    const Terminal terminal = console.output_terminal();
    Console::print(render_heading(opened.path(), opened.profile(), opened.selection(), renderers.facts, terminal) +
                   "\n");
    Console::print(renderers.text(terminal));
    if (opened.path() != "-") next_ = renderers.next(NextStep(opened, carried_));
  }
}

}  // namespace tarry::cli
