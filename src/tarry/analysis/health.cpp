#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <tarry/analysis/health.h>
#include <tarry/base/text.h>

namespace tarry {
namespace {

constexpr uint64_t kEnoughSamples = 100;
/// Less than this share of a profile changes no decision.
constexpr double kWorthMention = 0.01;
constexpr double kSubstantial = 0.05;
constexpr size_t kMostListedModules = 3;

#ifdef _WIN32
constexpr const char* kHowToGetLines =
    "tarry.exe reads only the names of functions. Open the profile with the full tarry, on Linux or WSL.";
#else
constexpr const char* kHowToGetLines =
    "Build with -g (Cargo: debug = true), or provide the debug package, dSYM or PDB with --binary or --symbol-path.";
#endif

class ModuleWeights {
 public:
  void add(ModuleId module, uint64_t weight) {
    weights_[module] += weight;
    total_ += weight;
  }
  uint64_t total() const { return total_; }

  /// The heaviest few.
  std::string names(const Profile& profile) const {
    std::vector<std::pair<ModuleId, uint64_t>> ranked(weights_.begin(), weights_.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
    std::vector<std::string_view> names;
    for (const auto& [module, weight] : ranked | std::views::take(kMostListedModules)) {
      if (share(weight, total_) < kSubstantial && !names.empty()) break;
      names.push_back(module ? profile.module_name(module) : "unknown code");
    }
    return fmt::to_string(fmt::join(names, ", "));
  }

 private:
  std::map<ModuleId, uint64_t> weights_;
  uint64_t total_ = 0;
};

/// Weight in code that is less than fully known.
struct Gaps {
  ModuleWeights stripped;
  ModuleWeights without_binary;
  ModuleWeights without_lines;
  ModuleWeights cut_in;
  uint64_t unsampled_kernel = 0;
  uint64_t unplaced = 0;
};

/// Nobody outside Apple has their debug information.
bool is_part_of_apple_system(std::string_view path) {
  return contains(path, "/System/Library/") ||
         (contains(path, "/usr/lib/") && (path.ends_with(".dylib") || path.ends_with("/dyld")));
}

Gaps find_gaps(const Profile& profile, const CallTree& tree) {
  const auto function_at = [&](CallNodeId id) -> const Function& {
    return profile[profile[tree.nodes[id].frame].function];
  };
  Gaps gaps;
  for (const CallNodeId id : tree.nodes.ids()) {
    const CallNode& node = tree.nodes[id];
    const Function& function = function_at(id);
    const Module& module = profile[function.module];
    if (profile[function_at(node.caller).name] == marker::kTruncated)
      gaps.cut_in.add(function.module, node.total.value);
    if (node.self.value == 0) continue;
    if (module.kind == ModuleKind::Kernel) {
      if (function.kind == FunctionKind::Marker && !node.caller) gaps.unsampled_kernel += node.self.value;
    } else if (function.kind == FunctionKind::Marker && profile[function.name] == marker::kUnknown) {
      gaps.without_binary.add({}, node.self.value);
    } else if (!function.module || !profile[node.location].address) {
      if (function.kind == FunctionKind::Unnamed && profile[node.location].address) gaps.unplaced += node.self.value;
    } else if (function.kind == FunctionKind::Unnamed && !module.build_id) {
      gaps.without_binary.add(function.module, node.self.value);
    } else if (module.kind != ModuleKind::File) {
      continue;
    } else if (function.kind == FunctionKind::Unnamed) {
      gaps.stripped.add(function.module, node.self.value);
    } else if (function.kind == FunctionKind::Named && !profile[node.frame].file &&
               !is_part_of_apple_system(profile[module.path])) {
      gaps.without_lines.add(function.module, node.self.value);
    }
  }
  return gaps;
}

class HealthCheck {
 public:
  HealthCheck(const Profile& profile, const Selection& selection, Diagnostics& diagnostics)
      : profile_(profile),
        selection_(selection),
        diagnostics_(diagnostics),
        gaps_(find_gaps(profile, selection.tree)) {}

  void check_sampling() {
    const RunStatus& status = profile_.status;
    if (const uint64_t samples = selection_.tree.total().samples;
        samples > 0 && samples < kEnoughSamples && is_sampled()) {
      add("too-few-samples", Severity::Warning,
          "With only {}, a share can be off by {:.0f} points. Record more work, or sample more often.",
          format_count(samples, "sample"), 100 / std::sqrt(static_cast<double>(samples)));
    }
    if (const uint64_t taken = status.samples + status.lost_samples; status.lost_samples > 0) {
      add("lost-samples", share(status.lost_samples, taken) < kWorthMention ? Severity::Note : Severity::Warning,
          "Up to {} ({}) overflowed the kernel's buffer before tarry got the CPU to read them. Lower --rate, raise "
          "ulimit -l, or leave a core free.",
          format_count(status.lost_samples, "sample"), format_share(status.lost_samples, taken));
    }
    if (status.lost_events > 0) {
      add("lost-events", Severity::Warning,
          "The kernel dropped {} of new threads and libraries, so some names may be missing or wrong. Raise ulimit -l, "
          "or leave a core free.",
          format_count(status.lost_events, "notice"));
    }
    check_rate(status);
    if (status.tail_time > 10 * kMillisecond && share(status.tail_time, status.cpu_time) > kSubstantial) {
      add("short-threads", Severity::Warning,
          "{} of the CPU time is in threads or processes that ended before their next sample. It is charged to their "
          "other samples, or to {}. {}",
          format_share(status.tail_time, status.cpu_time), marker::kTooShort, how_to_sample_more());
    }
    if (share(gaps_.unsampled_kernel, total()) > kSubstantial) {
      add("kernel-not-sampled", Severity::Note,
          "{} of the time is in the kernel, which this user may not sample, so it has a thread but no stack. Launch a "
          "dynamically linked build with tarry, record as root, or first run: sudo sysctl kernel.perf_event_paranoid=1",
          format_share(gaps_.unsampled_kernel, total()));
    }
  }

  void check_names() {
    if (share(gaps_.stripped.total(), total()) > kSubstantial) {
      add("no-symbols", Severity::Warning,
          "{} of the profile is in code without symbols ({}), which is named by address. Use a build that is not "
          "stripped, install its debug package, or name its debug file with --binary, --dsym or --symbol-path.",
          format_share(gaps_.stripped.total(), total()), gaps_.stripped.names(profile_));
    }
    if (share(gaps_.without_binary.total(), total()) > kSubstantial) {
      add("no-binary", Severity::Warning,
          "{} of the profile is in code whose binary is unknown ({}), so it has only addresses. It was generated at "
          "run time, or its file was unreadable, deleted or replaced as it started. Keep the file in place while "
          "recording.",
          format_share(gaps_.without_binary.total(), total()), gaps_.without_binary.names(profile_));
    }
    if (share(gaps_.unplaced, total()) > kSubstantial) {
      add("no-slide", Severity::Warning,
          "{} of the profile is at addresses in no known image, so it has no names. `tarry slide`, with --binary if "
          "need be, ranks where the program may have been loaded; pass the best to --slide.",
          format_share(gaps_.unplaced, total()));
    }
    if (share(gaps_.without_lines.total(), total()) > kSubstantial) {
      add("no-debug-info", Severity::Note, "{} of the profile ({}) has no lines or inlined calls. {}",
          format_share(gaps_.without_lines.total(), total()), gaps_.without_lines.names(profile_), kHowToGetLines);
    }
  }

  void check_stacks() {
    const uint64_t all = std::accumulate(selection_.qualities.begin(), selection_.qualities.end(), uint64_t{0});
    const auto mention = [&](StackQuality quality, const char* code, Severity severity, const std::string& rest) {
      const uint64_t samples = selection_.samples_of(quality);
      if (share(samples, all) >= kWorthMention)
        add(code, severity, "{} of the stacks {}", format_share(samples, all), rest);
    };
    const Outline& outline = profile_.outline;
    std::string unwind_fix =
        !outline.deep_stack_advice.empty()
            ? outline.deep_stack_advice
            : "Build that code with -fasynchronous-unwind-tables, or else with -fno-omit-frame-pointer.";
    if (profile_.run.sampler == kTimerSampler)
      unwind_fix += " Code that has only .debug_frame, as Go's does, needs perf events or --sampler stop.";
    const std::string cut_in = gaps_.cut_in.total() > 0 ? " (" + gaps_.cut_in.names(profile_) + ")" : "";
    mention(
        StackQuality::CutDeep, "truncated-stacks", Severity::Warning,
        !is_sampled() || !outline.deep_stack_advice.empty()
            ? std::string(trim("are too deep to record whole. They sit under [truncated], so the totals of outer "
                               "functions are too low. " +
                               outline.deep_stack_advice))
            : "reach beyond the kernel's copy, and their outer frames could not be read before they changed, or at all "
              "if the program is not dumpable. They sit under [truncated], so the totals of outer functions are too "
              "low. Leave a core free, or move large buffers off the stack.");
    mention(StackQuality::CutNoRules, "truncated-stacks", Severity::Warning,
            fmt::format("end in code that cannot be unwound{}. They sit under [truncated], so the totals of outer "
                        "functions are too low. {}",
                        cut_in, unwind_fix));
    mention(StackQuality::InferredDeep, "inferred-stacks", Severity::Note,
            "reach beyond the kernel's copy. Their outer frames are inferred from the thread's memory just after "
            "the sample, so a few may have the wrong caller.");
    mention(StackQuality::InferredNoRules, "inferred-stacks", Severity::Note,
            fmt::format("pass through code without unwind tables. Callers there are inferred and may skip a frame. {}",
                        unwind_fix));
    mention(StackQuality::InferredFrame, "inferred-stacks", Severity::Note,
            "are of blocked threads whose frame pointer had to be searched for, so a few may have the wrong caller.");
    if ((share(selection_.single_frame_samples, all) > 0.5 || (all > 0 && !outline.why_shallow.empty())) &&
        is_sampled()) {
      add("shallow-stacks", Severity::Warning,
          "{} of the stacks have a single frame, so total equals self and says nothing of callers. {}",
          format_share(selection_.single_frame_samples, all),
          !outline.why_shallow.empty()
              ? outline.why_shallow
              : std::string("The code could not be unwound, or was recorded without stacks. ") + unwind_fix);
    }
  }

 private:
  uint64_t total() const { return selection_.tree.total().value; }
  bool is_sampled() const { return profile_.outline.is_sampled(); }

  const char* how_to_sample_more() const {
    return profile_.run.sampler == kTimerSampler
               ? "Perf events can sample more often than the kernel's tick: `tarry doctor` says how to allow them."
               : "Raise --rate to see it.";
  }

  void check_rate(const RunStatus& status) {
    const uint32_t requested = profile_.run.requested_rate;
    // The timer's rate is the tick's. What falls short of that is under a marker.
    if (profile_.run.sampler == kTimerSampler || status.cpu_time <= status.tail_time + status.unseen_time) return;
    const double seconds = share(status.cpu_time - status.tail_time - status.unseen_time, kSecond);
    const double rate = static_cast<double>(status.samples) / seconds;
    if (seconds * requested < kEnoughSamples || rate >= 0.9 * requested) return;
    add("low-rate", Severity::Warning,
        "There are {:.0f} samples a second, not the {} asked for. The kernel limits the rate "
        "(kernel.perf_event_max_sample_rate), a virtual machine can delay its timer, and stops are slow with many busy "
        "threads. Trust shares more than times, or lower --rate.",
        rate, requested);
  }

  template <class... Values>
  void add(const char* code, Severity severity, fmt::format_string<Values...> text, Values&&... values) {
    diagnostics_.push_back({code, severity, fmt::format(text, std::forward<Values>(values)...)});
  }

  const Profile& profile_;
  const Selection& selection_;
  Diagnostics& diagnostics_;
  Gaps gaps_;
};

}  // namespace

void check_health(const Profile& profile, const Selection& selection, Diagnostics& diagnostics) {
  HealthCheck check(profile, selection, diagnostics);
  check.check_sampling();
  check.check_names();
  check.check_stacks();
}

void check_annotation(const Annotation& annotation, bool wants_code, Diagnostics& diagnostics) {
  if (!wants_code && !annotation.lines.empty()) return;
  if (annotation.shows_kernel_entries) {
    diagnostics.push_back({"kernel-code", Severity::Note,
                           fmt::format("{} is in the kernel, whose code cannot be read. The instructions shown are the "
                                       "program's, through which it was entered.",
                                       annotation.function.name)});
  }
  uint64_t shown = 0;
  for (const AnnotatedBlock& block : annotation.blocks) {
    for (const AnnotatedInstruction& entry : block.instructions) shown += entry.self.value;
  }
  if (annotation.blocks.empty() || share(annotation.own.value - shown, annotation.own.value) > kSubstantial) {
    const bool has_nothing = annotation.blocks.empty() && annotation.lines.empty();
    diagnostics.push_back({"no-code", has_nothing ? Severity::Error : Severity::Warning,
                           fmt::format("{} machine code of {} is neither in the profile nor in a matching x86-64 or "
                                       "arm64 binary. Name the binary with --binary, or see "
                                       "`tarry hotspots --by address`.",
                                       annotation.blocks.empty() ? "The" : "Some", annotation.function.name)});
  }
}

}  // namespace tarry
