#include <algorithm>

#include <fmt/format.h>

#include <tarry/base/byte_reader.h>
#include <tarry/base/file.h>
#include <tarry/base/text.h>
#include <tarry/formats/perf/event_metrics.h>
#include <tarry/formats/perf/perf.h>
#include <tarry/formats/perf/record_stream.h>
#include <tarry/formats/perf/stacks.h>

namespace tarry::perf_data {
namespace {

constexpr std::string_view kMagic = "PERFILE2";
constexpr std::string_view kSwappedMagic = "2ELIFREP";

class PerfReader {
 public:
  PerfReader(Input& input, const ReadOptions& options, Profile& profile, SampleSink& sink)
      : input_(input),
        profile_(profile),
        sink_(sink),
        code_(header_, input.can_be_read_again() ? MappedFile(input.location()).stamp().modified : unix_now(),
              options.binaries, profile),
        stacks_(header_, code_, kernel_, profile) {}

  void read() {
    const std::string damage = read_records(input_, header_, [this](const Record& record) { take(record); });
    if (!damage.empty() && header_.events.empty()) fail(damage);
    while (!deferred_.empty()) complete_samples(deferred_.begin()->first, {});
    batch_.flush_to(sink_);
    metrics_.finish();
    code_.finish();
    stacks_.report();
    describe();
    if (!damage.empty()) report_damage(profile_, damage, "the first " + format_duration(profile_.status.duration));
  }

 private:
  struct LiveProcess {
    ProcessId id;
    AddressSpace code;
  };

  void take(const Record& record) {
    ByteReader in(record.body);
    switch (record.header.type) {
      case RecordType::Sample:
        return add_sample(record);
      case RecordType::DeferredChain: {
        const uint64_t cookie = in.u64();
        return complete_samples(cookie, in.take(8 * std::min<uint64_t>(in.u64(), UINT32_MAX)));
      }
      case RecordType::Mapping:
      case RecordType::Mapping2:
        return add_mapping(record);
      case RecordType::Name:
        return rename(record);
      case RecordType::Fork:
        return fork(record);
      case RecordType::Lost:
        in.skip(8);
        lost_records_ += in.u64();
        return;
      case RecordType::LostSamples:
        lost_samples_ += in.u64();
        return;
      default:
        return;
    }
  }

  LiveProcess& process(uint32_t pid) {
    LiveProcess& found = processes_[pid];
    if (!found.id) found.id = profile_.processes.add({pid, pid == 0 ? profile_.intern("swapper") : StringId()});
    return found;
  }

  ThreadId thread(uint32_t pid, uint32_t tid) {
    const ProcessId owner = process(pid).id;
    ThreadId& id = threads_[tid];
    if (profile_.threads[id].process != owner) id = profile_.threads.add({owner, tid, profile_.processes[owner].name});
    return id;
  }

  void rename(const Record& record) {
    ByteReader in(record.body);
    const uint32_t pid = in.u32();
    const uint32_t tid = in.u32();
    const StringId name = profile_.intern(in.c_string());
    if (record.header.has_special_flag()) processes_.erase(pid);
    profile_.threads[thread(pid, tid)].name = name;
    if (pid == tid) profile_.processes[process(pid).id].name = name;
  }

  void fork(const Record& record) {
    const auto [pid, parent_pid, tid, parent_tid] = ByteReader(record.body).read<std::array<uint32_t, 4>>();
    const StringId name = profile_.threads[threads_[parent_tid]].name;
    if (pid != parent_pid && !record.header.has_special_flag())
      processes_[pid] = {profile_.processes.add({pid, name}), process(parent_pid).code};
    threads_[tid] = profile_.threads.add({process(pid).id, tid, name});
  }

  void add_mapping(const Record& record) {
    if (record.header.has_special_flag()) return;
    const RawMapping mapping = decode_mapping(record);
    if (record.header.is_in_kernel()) return code_.map(mapping, true, {}, kernel_);
    LiveProcess& owner = process(mapping.pid);
    code_.map(mapping, false, owner.id, owner.code);
  }

  void add_sample(const Record& record) {
    constexpr size_t kMostDeferred = 1U << 16U;
    decode_sample(header_, record, raw_);
    if (header_.events[raw_.event].is_dummy) return;
    const std::optional<uint64_t> cookie = raw_.deferral_cookie();
    if (!cookie || deferred_.size() >= kMostDeferred) return add_decoded_sample(record.header);
    deferred_.emplace(*cookie, std::pair(record.header, std::vector(record.body.begin(), record.body.end())));
  }

  /// The program's part of a chain can come later, as the thread leaves the kernel.
  void complete_samples(uint64_t cookie, Bytes callers) {
    while (const auto waiting = deferred_.extract(cookie)) {
      const auto& [header, body] = waiting.mapped();
      decode_sample(header_, {header, body}, raw_);
      std::vector<uint8_t> chain(raw_.chain.begin(), raw_.chain.end() - sizeof cookie);
      chain.insert(chain.end(), callers.begin(), callers.end());
      raw_.chain = chain;
      add_decoded_sample(header);
    }
  }

  void add_decoded_sample(const RecordHeader& header) {
    // perf gives its totals of time off the CPU a date in the far future, to put them last.
    constexpr Nanoseconds kUndated = ~uint64_t{0} << 32U;
    if (raw_.time >= kUndated) raw_.time = start_.value_or(0) + profile_.status.duration;
    if (!start_) start_ = raw_.time;
    code_.set_time(raw_.time);
    Sample sample{raw_.time - std::min(raw_.time, *start_), thread(raw_.pid, raw_.tid), raw_.cpu.value_or(kUnknownCpu)};
    stacks_.build(raw_, header.is_in_kernel(), process(raw_.pid).code, sample);
    profile_.status.duration = std::max(profile_.status.duration, sample.time);
    ++profile_.status.samples;
    batch_.add(sample, metrics_.weigh(raw_));
    batch_.flush_if_full(sink_);
  }

  void describe() {
    profile_.run.command = header_.command;
    if (!header_.kernel_release.empty())
      profile_.run.system = fmt::format("Linux {} {}", header_.kernel_release, header_.architecture);
    profile_.outline.add_fact("processor", header_.processor);
    profile_.outline.deep_stack_advice = "Use `tarry record`, or perf record --call-graph dwarf,65528.";
    if (std::ranges::none_of(header_.events, [](const Event& event) { return event.has(Field::Chain); }))
      profile_.outline.why_shallow = "perf records callers only with -g or --call-graph dwarf.";
    // A newer perf repeats the lost records as lost samples.
    if (const uint64_t lost = std::max(lost_records_, lost_samples_); lost > 0) {
      const uint64_t taken = profile_.status.samples + lost;
      profile_.report({"lost-samples", share(lost, taken) < 0.01 ? Severity::Note : Severity::Warning,
                       fmt::format("perf lost up to {} ({}). Lower its -F, or raise its -m.",
                                   format_count(lost, "sample"), format_share(lost, taken))});
    }
  }

  Input& input_;
  Profile& profile_;
  SampleSink& sink_;
  Header header_;
  MappedCode code_;
  AddressSpace kernel_;
  SampleStacks stacks_;
  std::map<uint32_t, LiveProcess> processes_;
  std::map<uint32_t, ThreadId> threads_;
  EventMetrics metrics_{header_, profile_};
  /// Samples that wait for the rest of their chain, by its cookie.
  std::multimap<uint64_t, std::pair<RecordHeader, std::vector<uint8_t>>> deferred_;
  std::optional<Nanoseconds> start_;
  uint64_t lost_records_ = 0;
  uint64_t lost_samples_ = 0;
  RawSample raw_;
  SampleBatch batch_;
};

bool sniff(const Input& input) { return input.head().starts_with(kMagic) || input.head().starts_with(kSwappedMagic); }

void read(Input& input, const ReadOptions& options, Profile& profile, SampleSink& sink) {
  expect_one_placed_run(options);
  if (input.head().starts_with(kSwappedMagic))
    fail("it comes from a big-endian machine. Turn it into folded stacks there, with perf script report stackcollapse");
  PerfReader(input, options, profile, sink).read();
}

}  // namespace
}  // namespace tarry::perf_data

const tarry::Format tarry::kPerfFormat{.name = "perf", .sniff = perf_data::sniff, .read = perf_data::read};
