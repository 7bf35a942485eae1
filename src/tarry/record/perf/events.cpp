#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include <fmt/core.h>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/record/perf/access.h>
#include <tarry/record/perf/events.h>
#include <tarry/record/tasks/host_cpu.h>
#include <tarry/record/tasks/proc_files.h>

namespace tarry {
namespace {

/// Holds 99.9% of the stacks of real programs. Every sample takes this much of a ring, however short its stack.
constexpr size_t kStackCopy = 32U << 10U;
constexpr size_t kSmallestStackCopy = 8U << 10U;
constexpr size_t kFewestSamplesInRing = 32;
constexpr size_t kSmallestRing = 128U << 10U;
constexpr size_t kLargestRing = 64U << 20U;
constexpr size_t kAllRings = 512U << 20U;
/// For binaries, and the recorder's own needs.
constexpr size_t kOtherDescriptors = 128;

bool has_descriptors_for(size_t events) {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
         events + std::min(kOtherDescriptors, limit.rlim_cur / 2) <= limit.rlim_cur;
}

/// A virtual machine may have room for far more CPUs than it has, and their rings would use up the lockable memory.
std::vector<int> online_cpus() {
  const std::string ranges =
      read_file("/sys/devices/system/cpu/online").value_or(fmt::format("0-{}", sysconf(_SC_NPROCESSORS_ONLN) - 1));
  std::vector<int> cpus;
  for (const std::string_view range : split(trim(ranges), ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    for (int cpu = parse_whole<int>(ends.front()).value_or(0); cpu <= parse_whole<int>(ends.back()).value_or(0); ++cpu)
      cpus.push_back(cpu);
  }
  return cpus;
}

void ask_for_tasks(perf_event_attr& attributes) {
  attributes.task = 1;
  attributes.comm = 1;
  attributes.comm_exec = 1;
  attributes.mmap = 1;
  attributes.mmap2 = 1;
}

perf_event_attr task_attributes() {
  perf_event_attr attributes = common_attributes();
  attributes.config = PERF_COUNT_SW_DUMMY;
  ask_for_tasks(attributes);
  attributes.build_id = 1;
  // Wake the reader for every record: a binary must be opened before it can be deleted.
  attributes.watermark = 1;
  attributes.wakeup_watermark = 1;
  return attributes;
}

perf_event_attr sample_attributes(Nanoseconds period) {
  perf_event_attr attributes = common_attributes();
  attributes.config = PERF_COUNT_SW_CPU_CLOCK;
  attributes.sample_period = period;
  attributes.sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = kHostCpu.register_mask;
  attributes.exclude_kernel = 0;
  attributes.exclude_callchain_user = 1;
  attributes.context_switch = 1;
  // A wake-up for each sample would cost the program half as much again as the sample itself.
  attributes.watermark = 1;
  return attributes;
}

/// Asks for the best precision that the processor offers.
perf_event_attr counter_attributes(perf_event_attr attributes, const Counter& counter, uint32_t rate) {
  attributes.type = counter.type;
  attributes.config = counter.config;
  attributes.freq = 1;
  attributes.sample_freq = rate;
  attributes.context_switch = attributes.task = attributes.comm = attributes.mmap = attributes.mmap2 = 0;
  attributes.precise_ip = counter.is_hardware() ? 3 : 0;
  while (attributes.precise_ip > 0 && !try_to_open(attributes, 0, -1)) --attributes.precise_ip;
  return attributes;
}

/// Gives up what this user or this kernel cannot have.
void negotiate(perf_event_attr& samples, perf_event_attr& tasks) {
  if (!can_sample_kernel()) {
    samples.exclude_kernel = 1;
    samples.exclude_callchain_kernel = 1;
  }
  if (!try_to_open(tasks, 0, -1)) tasks.build_id = 0;  // Before Linux 5.12.
}

uint32_t highest_sample_rate() {
  constexpr uint64_t kTimerLimit = 100'000;
  return std::min(parse_unsigned(kernel_setting("perf_event_max_sample_rate")).value_or(kTimerLimit), kTimerLimit);
}

void choose_counters(const RecordOptions& options, PerfEvents& events) {
  if (options.what != Template::Counters) return;
  for (const std::string& name : options.events.empty() ? default_counter_names() : options.events) {
    const Counter counter = counter_named(name);
    const auto is_same = [&](const Counter& other) { return other.metric.name == counter.metric.name; };
    if (std::ranges::none_of(events.counters, is_same)) events.counters.push_back(counter);
  }
  const auto hardware = std::ranges::find_if(events.counters, &Counter::is_hardware);
  const std::string obstacle = hardware != events.counters.end() ? obstacle_to_hardware_counters() : "";
  if (obstacle.empty()) return;
  if (!options.events.empty()) {
    fail(fmt::format("cannot count {}. {} Software events such as page-faults work.", hardware->metric.name, obstacle));
  }
  std::erase_if(events.counters, std::mem_fn(&Counter::is_hardware));
  events.why_fewer_counters = obstacle + " Only CPU time and page faults were recorded.";
}

/// Opens events for each thread on each CPU. Those of one CPU share a ring.
class EventOpener {
 public:
  EventOpener(const std::vector<Family::Member>& threads, const std::vector<int>& cpus, PerfEvents& events)
      : threads_(threads), cpus_(cpus), events_(events) {}

  /// False if the rings need more memory than this user may lock.
  bool open_rings(const perf_event_attr& attributes, size_t size, std::vector<Ring>& rings) {
    for (const int cpu : cpus_) {
      for (const Family::Member& thread : threads_) {
        Descriptor event = open(attributes, thread.tid, cpu, -1, "sample");
        if (!event) continue;
        if (!rings.empty() && rings.back().cpu() == static_cast<uint32_t>(cpu)) {
          join(std::move(event), rings.back());
        } else if (std::optional<Ring> ring = Ring::map(std::move(event), size, cpu)) {
          rings.push_back(std::move(*ring));
        } else {
          return false;
        }
      }
    }
    return true;
  }

  /// The counters form a group, so that they count over the same stretches of time and their ratios hold.
  void open_counters(const perf_event_attr& samples, uint32_t rate) {
    std::vector<perf_event_attr> all;
    all.reserve(events_.counters.size());
    for (const Counter& counter : events_.counters) all.push_back(counter_attributes(samples, counter, rate));
    for (const Ring& ring : events_.sample_rings) {
      for (const Family::Member& thread : threads_) {
        int group = -1;
        for (size_t index = 0; index < all.size(); ++index) {
          Descriptor event = open(all[index], thread.tid, static_cast<int>(ring.cpu()), group,
                                  "count " + events_.counters[index].metric.name +
                                      ", which the processor may lack or have no counter left for");
          uint64_t id = 0;
          if (!event || ioctl(event.get(), PERF_EVENT_IOC_ID, &id) != 0) break;
          events_.counter_of_event[id] = index;
          if (group < 0) group = event.get();
          join(std::move(event), ring);
        }
      }
    }
  }

 private:
  /// Nothing if the CPU is offline or the thread has ended.
  static Descriptor open(const perf_event_attr& attributes, pid_t tid, int cpu, int group, const std::string& purpose) {
    Descriptor event = try_to_open(attributes, tid, cpu, group);
    if (!event && errno != ENODEV && errno != ESRCH) fail_with_errno("the kernel refuses to " + purpose);
    return event;
  }

  void join(Descriptor event, const Ring& ring) {
    if (ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, ring.descriptor()) != 0)
      fail_with_errno("cannot share a sample buffer");
    events_.guests.push_back(std::move(event));
  }

  const std::vector<Family::Member>& threads_;
  const std::vector<int>& cpus_;
  PerfEvents& events_;
};

/// The kernel swaps the events of a parent and child that have the same ones. A launcher would so lose its own to a
/// run, and later runs would inherit none. One event that is not inherited makes the two differ.
Descriptor keep_events_with(pid_t launcher) {
  perf_event_attr attributes = common_attributes();
  attributes.config = PERF_COUNT_SW_DUMMY;
  attributes.inherit = attributes.enable_on_exec = 0;
  return try_to_open(attributes, launcher, -1);
}

}  // namespace

PerfEvents open_perf_events(const std::vector<Family::Member>& threads, const RecordOptions& options) {
  const uint32_t rate = std::min(options.rate, highest_sample_rate());
  // A period that divides the kernel's tick would hit the same moment after it again and again, as it would with any
  // program that works to a timer.
  PerfEvents chosen{.period = kSecond / rate + kSecond / rate / 149};
  choose_counters(options, chosen);
  perf_event_attr samples = sample_attributes(chosen.period);
  perf_event_attr tasks = task_attributes();
  negotiate(samples, tasks);
  if (options.pid) samples.disabled = samples.enable_on_exec = tasks.disabled = tasks.enable_on_exec = 0;

  const std::vector<int> cpus = online_cpus();
  const size_t sources = 1 + chosen.counters.size();
  const bool has_task_rings = has_descriptors_for(threads.size() * cpus.size() * (sources + 1));
  if (!has_task_rings) {
    const size_t needed = threads.size() * cpus.size() * sources;
    if (!has_descriptors_for(needed)) {
      fail(fmt::format("{} on {} need more open files than this user may have. Raise the hard limit: ulimit -n {}",
                       format_count(threads.size(), "thread"), format_count(cpus.size(), "CPU"),
                       2 * needed + kOtherDescriptors));
    }
    ask_for_tasks(samples);
    samples.build_id = tasks.build_id;
  }
  const size_t wanted = std::bit_ceil(kStackCopy * sources * std::max(rate, 1000U) / 8);  // An eighth of a second.
  for (size_t size = std::min({wanted, kLargestRing, std::bit_floor(kAllRings / cpus.size())}); size >= kSmallestRing;
       size /= 2) {
    samples.sample_stack_user = std::clamp(size / kFewestSamplesInRing, kSmallestStackCopy, kStackCopy);
    samples.wakeup_watermark = size / 4;
    PerfEvents events{.counters = chosen.counters,
                      .why_fewer_counters = chosen.why_fewer_counters,
                      .period = chosen.period,
                      .samples_kernel = samples.exclude_kernel == 0,
                      .ring_duration = size / samples.sample_stack_user * chosen.period / sources};
    EventOpener opener(threads, cpus, events);
    if (opener.open_rings(samples, size, events.sample_rings) &&
        (!has_task_rings || opener.open_rings(tasks, std::max(size / 16, kSmallestRing / 2), events.task_rings))) {
      opener.open_counters(samples, rate);
      if (options.has_launcher()) events.guests.push_back(keep_events_with(threads.front().tid));
      return events;
    }
  }
  fail("cannot lock enough memory for the sample buffers. End other profilers, or raise the limit with ulimit -l.");
}

}  // namespace tarry
