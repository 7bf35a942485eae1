#include <algorithm>

#include <fmt/format.h>

#include <tarry/analysis/call_tree_builder.h>
#include <tarry/analysis/selection.h>
#include <tarry/base/error.h>
#include <tarry/base/text.h>

namespace tarry {
namespace {

constexpr size_t kTimelineWidth = 64;
constexpr size_t kMostListedThreads = 8;

bool is_held_at_end(std::string_view metric) { return metric == heap_metric::kLive || metric == heap_metric::kLeaked; }

/// Whether at most one frame is real code.
bool has_single_frame(const Profile& profile, StackId stack) {
  const StackId caller = profile[stack].caller;
  const auto is_marker = [&](StackId id) { return profile.leaf_of(id).kind == FunctionKind::Marker; };
  return !is_marker(stack) && (!caller || (is_marker(caller) && !profile[caller].caller));
}

/// Joins steps by a round factor until they fit a line.
void fit_to_line(Timeline& timeline) {
  for (const size_t factor : {1, 2, 5, 10}) {
    if (timeline.steps.size() > kTimelineWidth * factor) continue;
    std::vector<Weight> joined((timeline.steps.size() + factor - 1) / factor);
    for (size_t step = 0; step < timeline.steps.size(); ++step) joined[step / factor] += timeline.steps[step];
    timeline.steps = std::move(joined);
    timeline.step *= factor;
    return;
  }
}

std::string why_no_samples(const Profile& profile) {
  if (!profile.outline.why_empty.empty()) return profile.outline.why_empty;
  const RunStatus& status = profile.status;
  if (profile.run.requested_rate == 0 || status.duration == 0) return "The profile holds no samples.";
  if (status.duration <= profile.run.delay) {
    return fmt::format("The profile holds no samples: it ended after {}, before the --delay of {} was over.",
                       format_duration(status.duration), format_duration(profile.run.delay));
  }
  const std::string facts = fmt::format(
      "The profile holds no samples: the program used {} of CPU time in {}, and a sample is taken every {}.",
      format_duration(status.cpu_time), format_duration(status.duration - profile.run.delay),
      format_duration(kSecond / profile.run.requested_rate));
  if (find_metric(profile.metrics(), kWallTime)) return "The profile holds no samples: no thread was recorded.";
  if (status.duration - profile.run.delay > 10 * status.cpu_time + 50 * kMillisecond) {
    return facts + " It was waiting, which takes no CPU time. Record it with -t wall to see where it waits.";
  }
  return facts + " Give it more work, run it in a loop, or raise --rate.";
}

std::string busiest_threads(const Profile& profile, const Tally& tally, size_t metric) {
  std::map<ThreadId, uint64_t> weights;
  tally.visit(Tally::ByQuality, metric,
              [&](ThreadId thread, uint32_t /*key*/, const Weight& weight) { weights[thread] += weight.value; });
  std::vector<std::pair<ThreadId, uint64_t>> ranked(weights.begin(), weights.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> names;
  for (const auto& [id, weight] : ranked | std::views::take(kMostListedThreads)) {
    const Thread& thread = profile.threads[id];
    names.push_back(fmt::format("{} (tid {}, pid {})", thread.name ? profile[thread.name] : "unnamed", thread.tid,
                                profile.processes[thread.process].pid));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

Diagnostic why_empty(const Profile& profile, const Tally& tally, const Query& query, size_t metric,
                     uint64_t samples_in_threads) {
  const auto error = [](const char* code, std::string message) {
    return Diagnostic{code, Severity::Error, std::move(message)};
  };
  if (profile.metrics().empty()) return error("no-samples", why_no_samples(profile));
  const std::optional<TimeWindow>& span = tally.span();
  if (tally.total(metric).is_zero() && span && query.window != TimeWindow()) {
    return error(
        "empty-window",
        fmt::format(
            "No sample of {} lies in the window. The profile's samples run from {} to {} ms: change --window-ms.",
            profile.metrics()[metric].name, span->start / kMillisecond, span->end / kMillisecond + 1));
  }
  if (tally.total(metric).is_zero() && span && is_held_at_end(profile.metrics()[metric].name)) {
    return error("no-samples", "The program freed everything that it allocated, so nothing leaked.");
  }
  if (tally.total(metric).is_zero() && span && profile.metrics().size() > 1) {
    return error("no-samples", fmt::format("No sample measures {}. `tarry events` lists the metrics that have some.",
                                           profile.metrics()[metric].name));
  }
  if (tally.total(metric).is_zero()) return error("no-samples", why_no_samples(profile));
  if (samples_in_threads == 0) {
    return error("no-such-thread",
                 fmt::format("No sample belongs to that thread or process. The busiest threads are {}.",
                             busiest_threads(profile, tally, metric)));
  }
  return error("no-such-function", fmt::format("None of the chosen samples passes through {}. Drop a filter or --root.",
                                               shell_quote(query.root)));
}

}  // namespace

std::vector<bool> choose_threads(const Profile& profile, const Query& query) {
  std::vector<bool> chosen(profile.threads.end_id());
  for (const ThreadId id : profile.threads.ids(0)) {
    const Thread& thread = profile.threads[id];
    chosen[id.value] = (!query.pid || profile.processes[thread.process].pid == query.pid) &&
                       is_thread_meant(query.thread, thread.tid, profile[thread.name]);
  }
  return chosen;
}

std::optional<size_t> find_metric(const std::vector<Metric>& metrics, std::string_view name) {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found != metrics.end() ? std::optional<size_t>(found - metrics.begin()) : std::nullopt;
}

size_t choose_metric(const Profile& profile, const Tally& tally, const std::string& name) {
  const std::vector<Metric>& metrics = profile.metrics();
  std::vector<std::string> listed;
  std::optional<size_t> usual;
  std::optional<size_t> named;
  std::optional<size_t> synonym;
  for (size_t index = 0; index < metrics.size(); ++index) {
    if (lower_case(metrics[index].name) == lower_case(name) || parse_unsigned(name) == index) {
      named = named.value_or(index);
    } else if ((is_held_at_end(name) && is_held_at_end(metrics[index].name)) ||
               (name == "count" && metrics[index].name == heap_metric::kAllocations)) {
      synonym = index;
    }
    if (tally.total(index).samples > 0 && (!usual || metrics[index].name == profile.outline.main_metric)) usual = index;
    listed.push_back(fmt::format("{} ({})", metrics[index].name, index));
  }
  if (synonym && (!named || (tally.total(*named).samples == 0 && tally.total(*synonym).samples > 0))) return *synonym;
  if (named) return *named;
  if (name.empty() || metrics.empty()) return usual.value_or(0);
  fail(fmt::format("the profile has no metric {}. It has: {}", shell_quote(name), fmt::join(listed, ", ")),
       ErrorKind::Usage);
}

Selection select(Profile& profile, const Tally& tally, const Query& query, Diagnostics& diagnostics) {
  const size_t metric = choose_metric(profile, tally, query.metric);
  if (query.window != TimeWindow() && tally.span() == TimeWindow{0, 0})
    fail("the profile has no times, so --window-ms does not apply", ErrorKind::Usage);
  const StackId no_stack = profile.add_marker({}, marker::kNoStack);
  const bool has_root = !query.root.empty() && !tally.total(metric).is_zero();
  const FunctionSet root = has_root ? match_function(profile, query.root, query.inlines, diagnostics) : FunctionSet();

  const std::vector<bool> is_chosen = choose_threads(profile, query);
  const auto visit_chosen = [&](Tally::Dimension dimension, const Tally::Visitor& visitor) {
    tally.visit(dimension, metric, [&](ThreadId thread, uint32_t key, const Weight& weight) {
      if (is_chosen[thread.value]) visitor(thread, key, weight);
    });
  };

  Selection selection{metric};
  selection.node_of_stack.resize(profile.stacks().end_id());
  CallTreeBuilder builder(profile, query, root);
  uint64_t samples_in_threads = 0;
  visit_chosen(Tally::ByStack, [&](ThreadId thread, uint32_t key, const Weight& weight) {
    const StackId stack = key != 0 ? StackId{key} : no_stack;
    samples_in_threads += weight.samples;
    if (has_single_frame(profile, stack)) selection.single_frame_samples += weight.samples;
    selection.node_of_stack[key] = builder.add(stack, weight);
    if (selection.node_of_stack[key]) selection.threads[thread] += weight;
  });
  selection.tree = std::move(builder).finish(metric < profile.metrics().size() ? profile.metrics()[metric] : Metric());
  if (selection.empty()) {
    if (!has_root || !root.empty()) diagnostics.push_back(why_empty(profile, tally, query, metric, samples_in_threads));
    return {metric, {selection.tree.metric}};
  }

  if (query.metric.empty() && !profile.outline.left_out_by_default.empty())
    diagnostics.push_back({"other-events", Severity::Note, profile.outline.left_out_by_default});
  // The kernel's totals give it weight even so.
  if (profile.run.requested_rate != 0 && profile.status.samples == 0 && selection.tree.total().samples == 0)
    diagnostics.push_back({"no-samples", Severity::Warning, why_no_samples(profile)});
  for (const std::string& pattern : query.collapse) {
    if (can_collapse(profile, pattern)) continue;
    diagnostics.push_back(
        {"no-such-function", Severity::Warning,
         fmt::format("No function or module matches --collapse {}, so it changes nothing.", shell_quote(pattern))});
  }
  visit_chosen(Tally::ByQuality, [&](ThreadId /*thread*/, uint32_t quality, const Weight& weight) {
    selection.qualities[quality] += weight.samples;
  });
  if (has_root) return selection;
  visit_chosen(Tally::ByCpu, [&](ThreadId /*thread*/, uint32_t cpu, const Weight& weight) {
    if (cpu != kUnknownCpu) selection.cpus[cpu] += weight;
  });
  Timeline& timeline = selection.timeline = {query.window.start, tally.time_step()};
  visit_chosen(Tally::ByTime, [&](ThreadId /*thread*/, uint32_t step, const Weight& weight) {
    if (step >= timeline.steps.size()) timeline.steps.resize(step + 1);
    timeline.steps[step] += weight;
  });
  if (!query.bucket) fit_to_line(timeline);
  return selection;
}

}  // namespace tarry
