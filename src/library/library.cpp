#include <algorithm>

#include <tarry/analysis/callgraph.h>
#include <tarry/base/text.h>
#include <tarry/formats/formats.h>
#include <tarry/record/templates.h>
#include <tarry/tarry.h>
#include <tarry/workflow/export.h>
#include <tarry/workflow/output.h>
#include <tarry/workflow/record_to_file.h>

namespace tarry::api {
namespace {

static_assert(static_cast<int>(By::Process) == static_cast<int>(Grouping::Process) &&
              static_cast<int>(Severity::Error) == static_cast<int>(tarry::Severity::Error));

template <class Body>
auto with_public_errors(const Body& body) {
  auto result = guarded(body);
  if (!result) throw Error(result.error().message);
  return or_fail(std::move(result));
}

Nanoseconds nanoseconds_of(std::chrono::nanoseconds time) { return std::max<int64_t>(time.count(), 0); }

OpenOptions options_for(const Query& query) {
  OpenOptions options;
  options.read.run = query.run;
  options.query = {.metric = query.metric,
                   .pid = query.pid,
                   .thread = query.thread,
                   .root = as_reported(query.root),
                   .collapse = query.collapse,
                   .inlines = query.inlines};
  if (query.from) options.query.window.start = nanoseconds_of(*query.from);
  if (query.until) options.query.window.end = nanoseconds_of(*query.until);
  for (const std::string& path : query.binaries) options.add_binary(path);
  options.symbols.folders = query.symbol_paths;
  options.symbols.servers = query.symbol_servers;
  return options;
}

}  // namespace

struct Profile::State {
  std::unique_ptr<OpenProfile> opened;

  /// What one question finds wrong is not carried over to the next.
  template <class Ask>
  Ranking answer(const Ask& ask) {
    return with_public_errors([&] {
      const Diagnostics before = opened->findings();
      const CallTree& tree = opened->selection().tree;
      Ranking ranking{{tree.metric.name, tree.metric.unit}, tree.total().value};
      for (const tarry::Row& row : ask().rows) {
        ranking.rows.push_back({std::string(row.name), std::string(row.module), std::string(row.file), row.line,
                                row.self.value, row.total.value, row.self.samples,
                                row.address ? std::optional(row.address->value) : std::nullopt, row.tid, row.pid,
                                row.parent, std::string(row.command)});
      }
      for (const tarry::Diagnostic& each : opened->diagnostics())
        ranking.diagnostics.push_back({each.code, static_cast<Severity>(each.severity), each.message});
      opened->findings() = before;
      return ranking;
    });
  }

  Neighbourhood around(const std::string& function) const {
    if (function.empty()) fail("name a function");
    const CallgraphOptions options{
        .function = as_reported(function), .inlines = opened->query().inlines, .top = kAllRows};
    return find_callgraph(opened->profile(), opened->selection(), options, opened->findings())
        .focus.value_or(Neighbourhood());
  }
};

Profile::Profile(const std::string& path, const Query& query)
    : state_(new State{with_public_errors([&] { return or_fail(OpenProfile::open(path, options_for(query))); })}) {}
Profile::Profile(Profile&& other) noexcept = default;
Profile& Profile::operator=(Profile&& other) noexcept = default;
Profile::~Profile() = default;

std::vector<Metric> Profile::metrics() const {
  std::vector<Metric> metrics;
  for (const tarry::Metric& metric : state_->opened->profile().metrics()) metrics.push_back({metric.name, metric.unit});
  return metrics;
}

Ranking Profile::hotspots(By by) {
  return state_->answer(
      [&] { return state_->opened->hotspots({.by = static_cast<Grouping>(by), .top = kAllRows}).ranking; });
}

Ranking Profile::callers(const std::string& function) {
  return state_->answer([&] { return state_->around(function).callers; });
}

Ranking Profile::callees(const std::string& function) {
  return state_->answer([&] { return state_->around(function).callees; });
}

void Profile::write(const std::string& format, const std::string& path) {
  with_public_errors([&] {
    const auto found = std::ranges::find_if(
        all_formats(), [&](const Format* each) { return each->name == format && each->can_write(); });
    if (found == all_formats().end()) fail("tarry writes no format named " + shell_quote(format));
    const Diagnostics before = state_->opened->findings();
    or_fail(check_export(*state_->opened, **found));
    const Diagnostics reasons = state_->opened->diagnostics();
    state_->opened->findings() = before;
    const auto error = std::ranges::find(reasons, tarry::Severity::Error, &tarry::Diagnostic::severity);
    if (error != reasons.end()) fail(error->message);
    or_fail(export_to_path(*state_->opened, **found, path, false));
  });
}

int record(const Recording& recording) {
  return with_public_errors([&] {
    if (recording.output.empty() || recording.rate == 0) fail("a recording needs an output, and a rate above 0");
    RecordOptions options{.what = template_named(recording.template_name),
                          .command = recording.command,
                          .environment = recording.environment,
                          .rate = recording.rate,
                          .sampler = sampler_named(recording.sampler),
                          .keeps_arguments = recording.keep_args,
                          .follows_daemons = recording.follow_daemons};
    if (recording.time_limit) options.time_limit = nanoseconds_of(*recording.time_limit);
    RecordObserver unwatched;
    const RecordOutcome outcome = or_fail(
        record_to_file(options, recording.output, recording.force ? IfTaken::Replace : IfTaken::Refuse, unwatched));
    if (!outcome.store_failure.empty()) fail(outcome.store_failure);
    if (!is_same_file(outcome.path, recording.output))
      fail(recording.output + " was moved or replaced during the recording. The profile is in " + outcome.path);
    return outcome.exit_status;
  });
}

}  // namespace tarry::api
