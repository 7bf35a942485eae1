
#include <tarry/analysis/callgraph.h>
#include <tarry/analysis/event_filter.h>
#include <tarry/analysis/health.h>
#include <tarry/analysis/kernel_entries.h>
#include <tarry/base/path.h>
#include <tarry/base/text.h>
#include <tarry/binary/demangle.h>
#include <tarry/formats/formats.h>
#include <tarry/model/rollup.h>
#include <tarry/symbolize/source_files.h>
#include <tarry/workflow/open_profile.h>

namespace tarry {
namespace {

void add_with_path(const std::string& path, const Diagnostics& diagnostics, Diagnostics& all) {
  for (const Diagnostic& each : diagnostics) all.push_back({each.code, each.severity, path + ": " + each.message});
}

}  // namespace

void OpenOptions::add_binary(const std::string& path) {
  const bool is_map = std::filesystem::is_regular_file(to_path(path)) &&
                      guarded([&] {
                        const Input input(path);
                        return contains(input.head(), "always-instrument:") ||
                               (contains(input.head(), " id:") && contains(input.head(), "kind:"));
                      }).value_or(false);
  if (is_map) {
    read.function_map = path;
  } else {
    symbols.files.push_back(path);
  }
}

std::string as_reported(std::string_view function) { return demangle(function); }

Result<std::unique_ptr<OpenProfile>> OpenProfile::open(const std::string& path, const OpenOptions& options) {
  return guarded([&] { return std::unique_ptr<OpenProfile>(new OpenProfile(path, options)); });
}

OpenProfile::OpenProfile(std::string path, OpenOptions options)
    : path_(std::move(path)),
      file_(path_),
      options_(std::move(options)),
      symbolizer_(profile_, options_.symbols),
      tally_(options_.query.window, options_.query.bucket),
      durations_(profile_.trace, options_.query.window),
      format_(or_fail(read_profile(path_, read_options(), profile_, tally_))) {
  profile_.outline.labels = options_.labels;
  symbolizer_.name_locations(format_->has_final_names);
  // A trace knows only where each function starts, and what is inlined there was not called.
  if (profile_.trace.is_trace) options_.query.inlines = false;
  apply_query();
}

void OpenProfile::apply_query() {
  findings_.clear();
  selection_ = select(profile_, tally_, options_.query, findings_);
  // It is the callers of an allocator that need names and lines.
  if (profile_.run.template_name == "alloc") {
    check_health(profile_, without_allocators(), findings_);
  } else {
    check_health(profile_, selection_, findings_);
  }
}

ReadOptions OpenProfile::read_options() {
  ReadOptions options = options_.read;
  options.binaries = &symbolizer_;
  options.calls = &durations_;
  options.location = file_.location();
  return options;
}

std::vector<std::string> OpenProfile::source_of(const std::string& file, ModuleId module, FileAddress address,
                                                Diagnostics& diagnostics) {
  const auto binary_confirms = [&] { return module && symbolizer_.confirms_file(module, address, file); };
  Profile listener;
  listener.run.started = profile_.run.started;
  std::vector<std::string> lines = read_source(listener, file, options_.source_roots, binary_confirms);
  diagnostics = listener.diagnostics();
  return lines;
}

std::vector<std::string> OpenProfile::source_of(const std::string& file, ModuleId module, FileAddress address) {
  Diagnostics diagnostics;
  std::vector<std::string> lines = source_of(file, module, address, diagnostics);
  for (const Diagnostic& diagnostic : diagnostics) profile_.report(diagnostic);
  return lines;
}

Diagnostics OpenProfile::diagnostics() const {
  Diagnostics all = findings_are_all_ ? Diagnostics() : profile_.diagnostics();
  all.insert(all.end(), findings_.begin(), findings_.end());
  return all;
}

Result<std::optional<Annotation>> OpenProfile::annotate(std::string_view function, bool with_code, bool with_source) {
  return guarded([&]() -> std::optional<Annotation> {
    if (selection_.empty()) return std::nullopt;
    const CallTree& tree = selection_.tree;
    const FunctionSet functions = match_function(profile_, function, query().inlines, findings_);
    const std::optional<Row> row = combined_row(profile_, tree, functions, findings_);
    if (!row) return std::nullopt;

    const std::optional<KernelEntries> entries = find_kernel_entries(profile_, tree, functions);
    const CallTree& shown_tree = entries ? entries->tree : tree;
    const FunctionSet& shown = entries ? entries->functions : functions;
    const DecodedBlocks code = symbolizer_.decode_around(locations_in(profile_, shown_tree, shown));
    Annotation annotation = tarry::annotate(profile_, shown_tree, shown, *row, code, query().inlines);
    annotation.shows_kernel_entries = entries.has_value();
    check_annotation(annotation, with_code, findings_);
    for (auto& entry : annotation.files) {
      if (!with_source) break;
      SourceFile& file = entry.second;
      file.text = source_of(std::string(profile_[entry.first]), file.module, file.address);
    }
    return annotation;
  });
}

Result<std::vector<Selection>> OpenProfile::select_each(const std::vector<size_t>& metrics) {
  return guarded([&] {
    std::erase_if(findings_, [](const Diagnostic& finding) { return finding.code == "other-events"; });
    std::vector<Selection> selections;
    for (const size_t metric : metrics) {
      Query in_metric = query();
      in_metric.metric = std::to_string(metric);
      Diagnostics of_other_metrics;  // One of them being empty is a column of zeros, and no error.
      selections.push_back(select(profile_, tally_, in_metric, of_other_metrics));
    }
    return selections;
  });
}

Result<HeapReport> OpenProfile::heap(const HeapOptions& options) {
  return guarded([&] {
    const size_t chosen = options.sort.empty() ? selection_.metric : choose_metric(profile_, tally_, options.sort);
    const std::vector<size_t> metrics = heap_columns(profile_, tally_, chosen);
    if (metrics.empty() && !selection_.empty()) {
      findings_.push_back(
          {"no-heap", Severity::Error, "The profile holds no allocations. Record them with: tarry record -t alloc"});
    }
    std::vector<Selection> selections = or_fail(select_each(metrics));
    const size_t sorted_by = std::ranges::find(metrics, chosen) - metrics.begin();
    // A function or thread that held nothing at the peak may still have leaked.
    auto heading = std::ranges::find(selections, false, &Selection::empty);
    if (sorted_by < metrics.size() && !selections[sorted_by].empty())
      heading = selections.begin() + static_cast<ptrdiff_t>(sorted_by);
    if (heading != selections.end() && heading->metric != selection_.metric &&
        (selection_.empty() || heading->metric == chosen)) {
      options_.query.metric = std::to_string(heading->metric);
      apply_query();
    }
    for (Selection& selection : selections) charge_allocator_callers(profile_, selection.tree, options.skip);
    HeapReport report = describe_heap(profile_, tally_, query());
    report.table = tabulate(profile_, selections, options.by, sorted_by < metrics.size() ? sorted_by : 0, options.top);
    return report;
  });
}

Selection OpenProfile::without_allocators() const {
  Selection of_callers = selection_;
  if (profile_.run.template_name == "alloc") charge_allocator_callers(profile_, of_callers.tree);
  return of_callers;
}

Diff OpenProfile::compare_with(OpenProfile& after, size_t top) {
  Diagnostics all;
  for (OpenProfile* each : {this, &after}) {
    // A heap is counted exactly, so that nothing leaked is a figure like any other.
    if (is_heap_metric(each->selection_.tree.metric) && each->tally_.span() &&
        each->tally_.total(each->selection_.metric).is_zero())
      std::erase_if(each->findings_, [](const Diagnostic& finding) { return finding.severity == Severity::Error; });
    add_with_path(each->path_, each->diagnostics(), all);
  }
  findings_ = all;
  findings_are_all_ = true;
  if (std::ranges::count(all, Severity::Error, &Diagnostic::severity) > 0) return {};
  return compare({profile_, without_allocators().tree}, {after.profile_, after.without_allocators().tree}, top,
                 findings_);
}

Hotspots OpenProfile::hotspots(const HotspotsOptions& options) {
  if (profile_.run.template_name == "alloc") return find_hotspots(profile_, without_allocators(), options, findings_);
  Hotspots found = find_hotspots(profile_, selection_, options, findings_);
  found.threads = find_thread_states(profile_, tally_, query(), selection_);
  found.omitted_threads = keep_top(found.threads, options.top);
  return found;
}

CausalReport OpenProfile::causal(std::span<const std::unique_ptr<OpenProfile>> others, size_t top, bool with_source) {
  std::vector<OpenProfile*> all{this};
  std::vector<const Profile*> profiles{&profile_};
  for (const std::unique_ptr<OpenProfile>& other : others) profiles.push_back(&all.emplace_back(other.get())->profile_);
  findings_.clear();
  CausalReport report = rank_causes(profiles, top, findings_);

  std::map<std::string_view, std::vector<std::string>> files;
  for (CausalRow& row : report.rows) {
    OpenProfile& owner = *all[row.profile];
    const Location& location = owner.profile_[row.location];
    // An imported profile's paths are seldom there, and saying so for each would bury the report.
    if (!with_source || row.line == 0 ||
        (!location.module && options_.source_roots.empty() && !std::filesystem::path(row.file).is_absolute()))
      continue;
    if (!files.contains(row.file)) {
      files[row.file] =
          owner.source_of(std::string(row.file), location.module, location.address.value_or(FileAddress()));
    }
    if (row.line <= files[row.file].size()) row.source = trim(files[row.file][row.line - 1]);
  }
  for (const std::unique_ptr<OpenProfile>& other : others) {
    add_with_path(other->path_, other->profile_.diagnostics(), findings_);
    if (!other->profile_.experiments.were_tried) {
      findings_.push_back({"no-experiments", Severity::Warning, other->path_ + " holds no causal experiments."});
    }
  }
  return report;
}

Result<CallsReport> OpenProfile::calls(const CallsOptions& options) {
  return guarded([&] {
    if (!profile_.trace.is_trace) {
      findings_ = {
          {"no-calls", Severity::Error, "The profile is not a trace of calls. Record one with: tarry record -t calls"}};
    }
    if (!profile_.trace.is_trace || selection_.empty()) return CallsReport();
    return account_calls(profile_, tally_, durations_, selection_, options, findings_);
  });
}

Result<void> OpenProfile::check_replay() const {
  if (std::error_code error; std::filesystem::is_regular_file(to_path(file_.location()), error) ||
                             std::filesystem::is_directory(to_path(path_), error))
    return {};
  return tl::unexpected(
      Error{"a profile is read twice for this, so it cannot come through a pipe. Save it to a file."});
}

Result<void> OpenProfile::replay(EventSink& sink) {
  return guarded([&] {
    or_fail(check_replay());
    Profile again;
    Symbolizer binaries(again, options_.symbols);
    EventFilter filter(profile_, query(), selection_, sink);
    ReadOptions options = read_options();
    options.binaries = &binaries;
    options.calls = &filter;
    or_fail(read_profile(path_, options, again, filter));
    sink.finish();
  });
}

void OpenProfile::narrow_heap_history() {
  HeapHistory& history = profile_.heap;
  if (!query().leaves_out_samples()) return;
  history.sizes.clear();
  if (query().pid || !query().thread.empty()) history.points.clear();
  const TimeWindow& window = query().window;
  std::vector<HeapHistory::Point> inside;
  for (const HeapHistory::Point& point : history.points) {
    if (point.time < window.start) {
      inside = {{window.start, point.live, point.live}};
    } else if (point.time < window.end) {
      inside.push_back(point);
    }
  }
  if (!inside.empty() && window.end < profile_.status.duration) inside.push_back({window.end});
  history.points = std::move(inside);
}

void OpenProfile::load_hot_code() {
  constexpr size_t kHotFunctions = 100;
  const CallTree& tree = selection_.tree;
  std::vector<NodeGroup> functions = roll_up(tree, [&](CallNodeId /*id*/, const CallNode& node) {
    return profile_[profile_.outermost(node.frame)].function.value;
  });
  std::ranges::sort(functions, std::greater(),
                    [](const NodeGroup& group) { return std::pair(group.self.value, group.total.value); });
  std::vector<LocationId> locations;
  for (const NodeGroup& group : functions | std::views::take(kHotFunctions))
    locations.push_back(tree.nodes[group.example].location);
  symbolizer_.decode_around(locations);
}

Slides OpenProfile::slides(size_t top) {
  Slides slides{list_placed_images(profile_, selection_, query()),
                symbolizer_.slide_candidates(find_unplaced_addresses(profile_, selection_.tree), top)};
  if (slides.images.empty() && slides.candidates.empty() && !selection_.empty()) {
    findings_.push_back({"no-images", Severity::Error,
                         "The profile does not say where any image was loaded, and no binary fits its addresses. Name "
                         "the program with --binary to have its possible slides ranked."});
  }
  return slides;
}

}  // namespace tarry
