#include <poll.h>
#include <sys/prctl.h>

#include <algorithm>
#include <queue>

#include <tarry/base/byte_reader.h>
#include <tarry/record/perf/cpu_ledger.h>
#include <tarry/record/perf/events.h>
#include <tarry/record/perf/host_cpu.h>
#include <tarry/record/perf/perf_sampler.h>
#include <tarry/record/perf/reader_pace.h>
#include <tarry/record/perf/records.h>

namespace tarry {
namespace {

class PerfSampler final : public Sampler {
 public:
  PerfSampler(pid_t pid, uint32_t rate, LiveProfile& live)
      : events_(open_perf_events(pid, std::min(rate, highest_sample_rate()))),
        status_(live.profile.status),
        tasks_(live.profile),
        modules_(live),
        stacks_(live.profile, kHostCpu.cpu),
        ledger_(live, stacks_, events_.period, events_.samples_kernel),
        pace_(events_.period) {
    live.profile.intern(Metric{"cpu-time", kUnitNanoseconds});
  }

  void start(Nanoseconds started, Nanoseconds keep_from) override {
    ledger_.start(started, keep_from);
    pace_.start(keep_from);
    prctl(PR_SET_TIMERSLACK, kMicrosecond);
  }

  void wait(std::span<const int> descriptors) override {
    std::vector<pollfd> watched;
    for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN});
    for (const std::vector<Ring>* rings : {&events_.task_rings, &events_.sample_rings}) {
      if (has_hung_up_) break;
      for (const Ring& ring : *rings) watched.push_back({ring.descriptor(), POLLIN});
    }
    const timespec nap{0, static_cast<long>(pace_.nap_at(monotonic_now()))};
    ppoll(watched.data(), watched.size(), &nap, nullptr);
    // Events hang up when their last thread is gone, and would then end every wait at once.
    has_hung_up_ |= watched.size() > descriptors.size() && (watched.back().revents & POLLHUP) != 0;
  }

  /// Merges the rings by time. Whatever a record from before `horizon` depends on, such as the mapping of its code, was
  /// written earlier still and is therefore in view.
  void collect() override {
    const Nanoseconds horizon = monotonic_now();
    std::priority_queue<Pending> queue;
    const auto enqueue = [&](Ring& ring, bool holds_samples) {
      if (const std::optional<PerfRecord> record = ring.front()) {
        const RecordOrigin origin = origin_of(*record);
        if (origin.time <= horizon) queue.push({origin, *record, &ring, holds_samples});
      }
    };
    for (std::vector<Ring>* rings : {&events_.task_rings, &events_.sample_rings}) {
      for (Ring& ring : *rings) {
        ring.refresh();
        enqueue(ring, rings == &events_.sample_rings);
      }
    }
    while (!queue.empty()) {
      const Pending next = queue.top();
      queue.pop();
      handle(next);
      next.ring->pop(next.record);
      enqueue(*next.ring, next.holds_samples);
    }
    // After a long absence a ring may have overflowed, and the kernel says so only with its next record.
    if (horizon - last_horizon_ < events_.ring_duration / 2) ledger_.advance(last_horizon_);
    last_horizon_ = horizon;
  }

 private:
  struct Pending {
    RecordOrigin origin;
    PerfRecord record;
    Ring* ring;
    bool holds_samples;

    bool operator<(const Pending& other) const { return origin.time > other.origin.time; }
  };

  void handle(const Pending& pending) {
    const auto& [origin, record, ring, holds_samples] = pending;
    // A thread that its parent has already reaped has no id left.
    if (origin.tid <= 0 && record.header.type != PERF_RECORD_LOST) return;
    const uint32_t cpu = ring->cpu();
    ByteReader body(record.body);
    switch (record.header.type) {
      case PERF_RECORD_SAMPLE:
        if (ledger_.keeps(origin.time)) {
          decode_sample(record, snapshot_);
          LiveThread& thread = thread_of(origin);
          const CapturedStack stack = stacks_.capture(thread, snapshot_);
          ledger_.sampled(cpu, thread, origin.time, stack);
          if (stack.quality == StackQuality::InferredDeep || stack.quality == StackQuality::CutDeep)
            pace_.saw_deep_stack(cpu, origin.time);
        }
        break;
      case PERF_RECORD_SWITCH:
        if ((record.header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0) {
          ledger_.switched_out(cpu, origin.time);
        } else {
          ledger_.switched_in(cpu, thread_of(origin), origin.time);
        }
        break;
      case PERF_RECORD_MMAP2: {
        LiveProcess& process = *thread_of(origin).process;
        process.code.map(modules_.region_for(decode_mapping(record), process.id));
        break;
      }
      case PERF_RECORD_COMM:
        handle_name(pending);
        break;
      case PERF_RECORD_FORK: {
        const auto task = body.read<TaskRecord>();
        tasks_.forked(task.parent_pid, task.parent_tid, task.pid, task.tid);
        break;
      }
      case PERF_RECORD_EXIT:
        ledger_.ended(cpu, origin.tid, origin.time);
        tasks_.ended(origin.tid);
        break;
      case PERF_RECORD_LOST:
        body.skip(sizeof(uint64_t));
        (holds_samples ? status_.lost_samples : status_.lost_events) += body.u64();
        if (holds_samples) ledger_.lost_track(cpu);
        break;
      case PERF_RECORD_THROTTLE:
      case PERF_RECORD_UNTHROTTLE:
        ledger_.throttled(cpu, origin.time, record.header.type == PERF_RECORD_THROTTLE);
        break;
      default:
        break;
    }
  }

  void handle_name(const Pending& pending) {
    ByteReader body(pending.record.body);
    const auto pid = body.read<pid_t>();
    const auto tid = body.read<pid_t>();
    if ((pending.record.header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
      tasks_.executed(pid, body.c_string());
      ledger_.switched_in(pending.ring->cpu(), tasks_.thread(pid, tid), pending.origin.time);
    } else {
      tasks_.renamed(pid, tid, body.c_string());
    }
  }

  LiveThread& thread_of(const RecordOrigin& origin) { return tasks_.thread(origin.pid, origin.tid); }

  PerfEvents events_;
  RunStatus& status_;
  Tasks tasks_;
  MappedModules modules_;
  StackCapture stacks_;
  CpuLedger ledger_;
  ReaderPace pace_;
  ThreadSnapshot snapshot_;
  Nanoseconds last_horizon_ = 0;
  bool has_hung_up_ = false;
};

}  // namespace

std::unique_ptr<Sampler> make_perf_sampler(pid_t pid, uint32_t rate, LiveProfile& live) {
  return std::make_unique<PerfSampler>(pid, rate, live);
}

}  // namespace tarry
