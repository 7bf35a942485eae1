#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include <fmt/core.h>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/record/perf/events.h>
#include <tarry/record/perf/host_cpu.h>

namespace tarry {
namespace {

/// Holds 99.9% of the stacks of real programs. Every sample takes this much of a ring, however short its stack.
constexpr size_t kStackCopy = 32U << 10U;
constexpr size_t kSmallestStackCopy = 8U << 10U;
constexpr size_t kFewestSamplesInRing = 32;
constexpr size_t kSmallestRing = 128U << 10U;
constexpr size_t kLargestRing = 64U << 20U;
constexpr size_t kAllRings = 512U << 20U;

std::string kernel_setting(const std::string& name) {
  return std::string(trim(read_file("/proc/sys/kernel/" + name).value_or("")));
}

perf_event_attr common_attributes() {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  attributes.sample_id_all = 1;
  attributes.disabled = 1;
  attributes.enable_on_exec = 1;
  attributes.inherit = 1;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  return attributes;
}

perf_event_attr task_attributes() {
  perf_event_attr attributes = common_attributes();
  attributes.config = PERF_COUNT_SW_DUMMY;
  attributes.task = 1;
  attributes.comm = 1;
  attributes.comm_exec = 1;
  attributes.mmap = 1;
  attributes.mmap2 = 1;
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
  attributes.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = kHostCpu.register_mask;
  attributes.exclude_kernel = 0;
  attributes.exclude_callchain_user = 1;
  attributes.context_switch = 1;
  // A wake-up for each sample would cost the program half as much again as the sample itself.
  attributes.watermark = 1;
  return attributes;
}

Descriptor try_to_open(const perf_event_attr& attributes, pid_t pid, int cpu) {
  return Descriptor(static_cast<int>(syscall(SYS_perf_event_open, &attributes, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

[[noreturn]] void fail_to_open() {
  const int reason = errno;
  const std::string paranoid = kernel_setting("perf_event_paranoid");
  std::string advice;
  if (reason == ENOSYS || paranoid.empty()) {
    advice = " This kernel or sandbox has no perf events.";
  } else if (reason == EACCES && parse_unsigned(paranoid) > 2U) {
    advice = fmt::format(
        " kernel.perf_event_paranoid is {}. Run tarry as root, or allow it with: sudo sysctl "
        "kernel.perf_event_paranoid=2",
        paranoid);
  } else if (reason == EACCES || reason == EPERM) {
    advice = " A seccomp filter or security module forbids it. For Docker, add --cap-add PERFMON.";
  }
  fail(fmt::format("the kernel refuses to sample (perf_event_open: {}).{}", errno_text(reason), advice));
}

/// Gives up what this user or this kernel cannot have.
void negotiate(perf_event_attr& samples, perf_event_attr& tasks, pid_t pid) {
  if (!try_to_open(samples, pid, -1)) {
    samples.exclude_kernel = 1;
    samples.exclude_callchain_kernel = 1;
  }
  if (!try_to_open(tasks, pid, -1)) tasks.build_id = 0;  // Before Linux 5.12.
}

/// Nothing if the rings need more memory than this user may lock.
std::optional<std::vector<Ring>> open_rings(const perf_event_attr& attributes, pid_t pid, int cpus, size_t size) {
  std::vector<Ring> rings;
  for (int cpu = 0; cpu < cpus; ++cpu) {
    Descriptor event = try_to_open(attributes, pid, cpu);
    if (!event && errno == ENODEV) continue;  // The CPU is offline.
    if (!event) fail_to_open();
    std::optional<Ring> ring = Ring::map(std::move(event), size, cpu);
    if (!ring) return std::nullopt;
    rings.push_back(std::move(*ring));
  }
  return rings;
}

}  // namespace

uint32_t highest_sample_rate() {
  constexpr uint64_t kTimerLimit = 100'000;
  return std::min(parse_unsigned(kernel_setting("perf_event_max_sample_rate")).value_or(kTimerLimit), kTimerLimit);
}

PerfEvents open_perf_events(pid_t pid, uint32_t rate) {
  const Nanoseconds period = kSecond / rate;
  perf_event_attr samples = sample_attributes(period);
  perf_event_attr tasks = task_attributes();
  negotiate(samples, tasks, pid);

  const auto cpus = static_cast<int>(sysconf(_SC_NPROCESSORS_CONF));
  const size_t wanted = std::bit_ceil(kStackCopy * std::max(rate, 1000U) / 8);  // An eighth of a second.
  for (size_t size = std::min({wanted, kLargestRing, std::bit_floor(kAllRings / cpus)}); size >= kSmallestRing;
       size /= 2) {
    samples.sample_stack_user = std::clamp(size / kFewestSamplesInRing, kSmallestStackCopy, kStackCopy);
    samples.wakeup_watermark = size / 4;
    auto sample_rings = open_rings(samples, pid, cpus, size);
    auto task_rings =
        sample_rings ? open_rings(tasks, pid, cpus, std::max(size / 16, kSmallestRing / 2)) : std::nullopt;
    if (sample_rings && task_rings) {
      return {std::move(*sample_rings), std::move(*task_rings), period, samples.exclude_kernel == 0,
              size / samples.sample_stack_user * period};
    }
  }
  fail("cannot lock enough memory for the sample buffers. End other profilers, or raise the limit with ulimit -l.");
}

}  // namespace tarry
