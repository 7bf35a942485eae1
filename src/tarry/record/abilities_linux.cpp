#include <unistd.h>

#include <fmt/core.h>

#include <tarry/base/error.h>
#include <tarry/record/abilities.h>
#include <tarry/record/choose_sampler.h>
#include <tarry/record/perf/access.h>
#include <tarry/record/perf/events.h>
#include <tarry/record/stop/thread_stop.h>

namespace tarry {
namespace {

/// Also finds out whether the buffers can be had.
std::string obstacle_to_perf_sampler() {
  if (std::string obstacle = obstacle_to_perf_events(getpid()); !obstacle.empty()) return obstacle;
  const Result<PerfEvents> events = guarded([] { return open_perf_events({{getpid(), getpid()}}, {}); });
  return events ? "" : events.error().message;
}

Checkup check_sampler(const char* topic, const std::string& no_perf) {
  if (no_perf.empty()) {
    return {topic, Checkup::Yes,
            can_sample_kernel()
                ? "The sampler is perf."
                : "The sampler is perf. Time in the kernel is shown under its callers, without the kernel's "
                  "own functions. To get those: sudo sysctl kernel.perf_event_paranoid=1"};
  }
  if (obstacle_to_perf_events(getpid()).empty()) return {topic, Checkup::No, no_perf};
  if (const std::string no_timer = obstacle_to_timer_sampler(); !no_timer.empty())
    return {topic, Checkup::No, no_perf + " " + no_timer};
  return {topic, Checkup::Yes,
          fmt::format("The sampler is timer, at {} Hz. Static programs need perf events. {}", kSecond / tick_length(),
                      no_perf)};
}

Checkup check_counters(const std::string& no_perf) {
  if (!no_perf.empty()) return {"-t counters", Checkup::No, no_perf};
  const std::string no_hardware = obstacle_to_hardware_counters();
  if (no_hardware.empty()) return {"-t counters"};
  return {"-t counters", Checkup::Partly, no_hardware + " Software events such as page-faults work."};
}

Checkup check_runtime(const char* topic, std::string_view name) {
  const Result<std::string> found = guarded([&] { return find_runtime(name); });
  return found ? Checkup{topic} : Checkup{topic, Checkup::No, found.error().message};
}

Checkup check_attaching(const std::string& no_perf) {
  const bool is_scoped = geteuid() != 0 && ptrace_scope() > 0;
  const std::string scope = "Only root may read a running process. To allow it: sudo sysctl kernel.yama.ptrace_scope=0";
  if (no_perf.empty())
    return is_scoped ? Checkup{"--pid", Checkup::Partly, "Waits have no stacks. " + scope} : Checkup{"--pid"};
  const std::string no_stops = is_scoped ? scope : obstacle_to_stopping(getpid());
  if (!no_stops.empty()) return {"--pid", Checkup::No, no_perf + " " + no_stops};
  return {"--pid", Checkup::Partly, "Only with --sampler stop, which can cut system calls short. " + no_perf};
}

}  // namespace

std::vector<Checkup> check_machine() {
  const std::string no_perf = obstacle_to_perf_sampler();
  std::vector<Checkup> checkups{
      check_sampler("-t time", no_perf), check_sampler("-t wall", no_perf),    check_counters(no_perf),
      check_runtime("-t alloc", "heap"), check_runtime("-t causal", "causal"), check_runtime("-t calls", "calls"),
      check_attaching(no_perf)};
  if (const std::string obstacle = obstacle_to_reading_proc(); !obstacle.empty()) {
    for (Checkup& checkup : checkups) checkup = {checkup.topic, Checkup::No, obstacle};
  }
  return checkups;
}

}  // namespace tarry
