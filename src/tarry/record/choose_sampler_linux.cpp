#include <fmt/core.h>

#include <tarry/record/calls/calls_sampler.h>
#include <tarry/record/causal/causal_sampler.h>
#include <tarry/record/choose_sampler.h>
#include <tarry/record/heap/heap_sampler.h>
#include <tarry/record/perf/access.h>
#include <tarry/record/perf/perf_sampler.h>
#include <tarry/record/preload_check.h>
#include <tarry/record/stop/stop_sampler.h>
#include <tarry/record/stop/thread_stop.h>
#include <tarry/record/tasks/proc_files.h>
#include <tarry/record/timer/tick_reader.h>
#include <tarry/record/timer/timer_sampler.h>

namespace tarry {
namespace {

constexpr const char* kOfferOfStops =
    "Or record with --sampler stop, which stops the threads with ptrace, and can cut their system calls short.";

/// A sentence, or empty.
std::string obstacle_in_program(const RecordOptions& options) {
  const std::string& program = options.command.at(0);
  const std::string obstacle =
      obstacle_to_preloading(locate_program(program, options.environment), options.environment);
  return obstacle.empty() ? "" : program + " " + obstacle;
}

std::string obstacle_to_timers_for(const RecordOptions& options) {
  if (options.pid)
    return "The timer sampler cannot enter a process that is running already. Launch the program with tarry.";
  const std::string obstacle = obstacle_to_timer_sampler();
  return obstacle.empty() ? obstacle_in_program(options) : obstacle;
}

std::unique_ptr<RuntimeLink> link_to(std::string_view runtime, const RecordOptions& options) {
  return std::make_unique<RuntimeLink>(runtime, options.keeps_arguments);
}

/// The runtime only adds the callers of the kernel, so the recording goes ahead without it.
SamplerPlan plan_perf(const RecordOptions& options) {
  SamplerPlan plan{SamplerKind::Perf};
  if (options.what == Template::Counters || can_sample_kernel() || !counts_time_by_ticks() ||
      !obstacle_to_timers_for(options).empty())
    return plan;
  static_cast<void>(guarded([&] { plan.link = link_to(kTimerSampler, options); }));
  return plan;
}

}  // namespace

std::string obstacle_to_timer_sampler() {
  if (const Result<std::string> found = guarded([] { return find_runtime(kTimerSampler); }); !found)
    return found.error().message;
  return read_file("/proc/self/schedstat") ? obstacle_to_timers() : "This kernel has no /proc/PID/schedstat.";
}

SamplerPlan plan_sampler(const RecordOptions& options) {
  if (const std::string obstacle = obstacle_to_reading_proc(); !obstacle.empty()) fail("cannot record: " + obstacle);
  const bool is_timed = options.what == Template::Time || options.what == Template::Wall;
  if (!is_timed && options.sampler != SamplerKind::Auto &&
      (options.what != Template::Counters || options.sampler != SamplerKind::Perf))
    fail(fmt::format("-t {} has no choice of sampler", options.template_name()), ErrorKind::Usage);
  if (!options.runtime_name().empty()) {
    if (const std::string obstacle = obstacle_in_program(options); !obstacle.empty())
      fail(fmt::format("cannot record with -t {}: {}", options.template_name(), obstacle));
    return {SamplerKind::Auto, link_to(options.runtime_name(), options)};
  }
  if (options.sampler == SamplerKind::Stop) return {SamplerKind::Stop};

  const std::string no_perf =
      options.sampler != SamplerKind::Timer ? obstacle_to_perf_events(options.pid.value_or(0)) : "";
  if (options.sampler != SamplerKind::Timer && no_perf.empty()) return plan_perf(options);
  if (!is_timed) fail(no_perf + " Events cannot be counted without them.");
  if (options.sampler == SamplerKind::Perf) fail(no_perf + " Or record with --sampler auto.");
  const std::string no_timer = obstacle_to_timers_for(options);
  if (no_timer.empty()) return {SamplerKind::Timer, link_to(kTimerSampler, options)};
  fail(fmt::format("cannot sample without disturbing the program. {} {} {}", no_timer,
                   no_perf.empty() ? "Or record with --sampler perf." : no_perf, kOfferOfStops));
}

std::unique_ptr<Sampler> make_sampler(const SamplerPlan& plan, pid_t pid, const RecordOptions& options,
                                      LiveProfile& live) {
  if (options.what == Template::Alloc) return make_heap_sampler(pid, *plan.link, options, live);
  if (options.what == Template::Causal) return make_causal_sampler(pid, *plan.link, options, live);
  if (options.what == Template::Calls) return make_calls_sampler(pid, *plan.link, options, live);
  live.profile.run.sampler = kSamplerNames[static_cast<size_t>(plan.kind)];
  live.profile.run.requested_rate = options.rate;
  if (plan.kind == SamplerKind::Perf) return make_perf_sampler(pid, plan.link.get(), options, live);
  if (plan.kind == SamplerKind::Timer) return make_timer_sampler(pid, *plan.link, options, live);
  if (const std::string obstacle = obstacle_to_stopping(pid); !obstacle.empty()) fail(obstacle);
  return make_stop_sampler(pid, options, live);
}

}  // namespace tarry
