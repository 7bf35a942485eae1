#include <fmt/core.h>

#include <tarry/base/error.h>
#include <tarry/base/integer_map.h>
#include <tarry/base/printable.h>
#include <tarry/base/text.h>
#include <tarry/formats/protobuf_messages.h>
#include <tarry/formats/tarry/columns.h>
#include <tarry/formats/tarry/copy_writer.h>
#include <tarry/formats/tarry/experiments_codec.h>
#include <tarry/formats/tarry/framing.h>
#include <tarry/formats/tarry/reader.h>
#include <tarry/formats/tarry/schema.h>
#include <tarry/model/call_block.h>
#include <tarry/model/call_builder.h>

namespace tarry {
namespace {

template <class Enum>
Enum enum_up_to(Enum last, uint64_t number) {
  if (number > static_cast<uint64_t>(last)) fail("it holds a kind of data that this tarry does not know");
  return static_cast<Enum>(number);
}

/// From the row numbers of the file to the ids of the profile.
template <class Row>
class RowNumbers {
 public:
  void add(Id<Row> id) { ids_.add({id}); }
  uint64_t next() const { return ids_.end_id(); }
  Id<Row> operator[](uint64_t number) const {
    if (number >= next()) fail("a row refers to one that does not exist");
    return ids_[{static_cast<uint32_t>(number)}].id;
  }
  Id<Row> rows_back(uint64_t distance) const { return distance == 0 ? Id<Row>() : (*this)[next() - distance]; }

 private:
  struct Entry {
    Id<Row> id;
  };
  Table<Entry> ids_;
};

void read_run(std::string_view message, Run& run) {
  for_each_field<schema::Run>(message, [&](schema::Run field, uint64_t number, std::string_view text) {
    if (field == schema::Run::Template) run.template_name = text;
    if (field == schema::Run::Command) run.command.emplace_back(text);
    if (field == schema::Run::System) run.system = text;
    if (field == schema::Run::Sampler) run.sampler = text;
    if (field == schema::Run::Delay) run.delay = number;
    if (field == schema::Run::Started) run.started = number;
    if (field == schema::Run::RequestedRate) run.requested_rate = static_cast<uint32_t>(number);
  });
}

void read_outline(std::string_view message, Outline& outline) {
  std::string_view label;
  uint32_t cpu = 0;
  for_each_field<schema::Outline>(message, [&](schema::Outline field, uint64_t number, std::string_view text) {
    using enum schema::Outline;
    if (field == MainMetric) outline.main_metric = text;
    if (field == SampleNoun) outline.sample_noun = printable(text);
    if (field == WhyEmpty) outline.why_empty = text;
    if (field == DeepStackAdvice) outline.deep_stack_advice = text;
    if (field == WhyShallow) outline.why_shallow = text;
    if (field == LeftOutByDefault) outline.left_out_by_default = text;
    if (field == FactLabel) label = text;
    if (field == FactValue) outline.facts.emplace_back(label, text);
    if (field == Cpu) cpu = static_cast<uint32_t>(number);
    if (field == CpuKind) outline.cpu_kinds[cpu] = text;
  });
}

RunStatus read_status(std::string_view message) {
  RunStatus status;
  for_each_field<schema::Status>(message, [&](schema::Status field, uint64_t number, std::string_view text) {
    if (field == schema::Status::Duration) status.duration = number;
    if (field == schema::Status::Ending) status.ending = text;
    if (field == schema::Status::CpuTime) status.cpu_time = number;
    if (field == schema::Status::TailTime) status.tail_time = number;
    if (field == schema::Status::Samples) status.samples = number;
    if (field == schema::Status::LostSamples) status.lost_samples = number;
    if (field == schema::Status::LostEvents) status.lost_events = number;
    if (field == schema::Status::UnseenTime) status.unseen_time = number;
  });
  return status;
}

Metric read_metric(std::string_view message) {
  Metric metric;
  for_each_field<schema::Metric>(message, [&](schema::Metric field, uint64_t /*number*/, std::string_view text) {
    if (field == schema::Metric::Name) metric.name = text;
    if (field == schema::Metric::Unit) metric.unit = text;
  });
  return metric;
}

Diagnostic read_diagnostic(std::string_view message) {
  Diagnostic diagnostic{.severity = Severity::Note};
  for_each_field<schema::Diagnostic>(message, [&](schema::Diagnostic field, uint64_t number, std::string_view text) {
    if (field == schema::Diagnostic::Code) diagnostic.code = text;
    if (field == schema::Diagnostic::Severity) diagnostic.severity = enum_up_to(Severity::Error, number);
    if (field == schema::Diagnostic::Message) diagnostic.message = text;
  });
  return diagnostic;
}

class PayloadDecoder {
 public:
  PayloadDecoder(Profile& profile, SampleSink& sink, CallSink* calls)
      : profile_(profile), sink_(sink), call_sink_(calls) {}

  void decode(std::string_view payload) {
    for_each_field<schema::Chunk>(
        payload, [&](schema::Chunk field, uint64_t /*number*/, std::string_view content) { apply(field, content); });
  }

  void finish() {
    if (calls_) calls_->finish();
    std::vector<uint64_t> weights;
    for (size_t metric = 0; metric < levels_.size(); ++metric) {
      weights.assign(metric + 1, kNoWeight);
      for (auto [key, level] : levels_[metric].latest) {
        level.sample.time = levels_[metric].time;
        weights[metric] = level.weight;
        batch_.add(level.sample, weights);
        batch_.flush_if_full(sink_);
      }
    }
    batch_.flush_to(sink_);
  }

 private:
  struct MetricLevels {
    Nanoseconds time = 0;
    /// By thread and stack.
    IntegerMap<Level> latest;
  };

  void apply(schema::Chunk field, std::string_view content) {
    switch (field) {
      case schema::Chunk::Run:
        read_run(content, profile_.run);
        if (profile_.run.template_name == "calls" && !calls_) calls_.emplace(profile_, sink_, call_sink_);
        return;
      case schema::Chunk::Outline:
        return read_outline(content, profile_.outline);
      case schema::Chunk::TraceIds:
        return each_row<2>(content, &PayloadDecoder::add_trace_id);
      case schema::Chunk::Calls:
        return add_calls(content);
      case schema::Chunk::Status:
        profile_.status = read_status(content);
        return;
      case schema::Chunk::Metric:
        profile_.intern(read_metric(content));
        return;
      case schema::Chunk::Diagnostic:
        return profile_.report(read_diagnostic(content));
      case schema::Chunk::String:
        return strings_.add(profile_.intern(content));
      case schema::Chunk::Modules:
        return each_row<7>(content, &PayloadDecoder::add_module);
      case schema::Chunk::Functions:
        return each_row<7>(content, &PayloadDecoder::add_function);
      case schema::Chunk::Frames:
        return each_row<4>(content, &PayloadDecoder::add_frame);
      case schema::Chunk::Locations:
        return each_row<4>(content, &PayloadDecoder::add_location);
      case schema::Chunk::Names:
        return each_row<2>(content, &PayloadDecoder::add_name);
      case schema::Chunk::Stacks:
        return each_row<2>(content, &PayloadDecoder::add_stack);
      case schema::Chunk::Processes:
        return each_row<5, 2>(content, &PayloadDecoder::add_process);
      case schema::Chunk::Threads:
        return each_row<4>(content, &PayloadDecoder::add_thread);
      case schema::Chunk::Mappings:
        return each_row<6>(content, &PayloadDecoder::add_mapping);
      case schema::Chunk::Samples:
        return add_samples(Columns(content, 6));
      case schema::Chunk::Code:
        return add_code(content);
      case schema::Chunk::Levels:
        return each_row<7>(content, &PayloadDecoder::add_level);
      case schema::Chunk::Experiments:
        return decode_experiments(
            content, {[&](uint64_t row) { return strings_[row]; }, [&](uint64_t row) { return locations_[row]; }},
            profile_.experiments);
      case schema::Chunk::HeapSizes:
        profile_.heap.sizes.clear();
        return each_row<3>(content, &PayloadDecoder::add_heap_size);
      case schema::Chunk::HeapPoints:
        return each_row<3>(content, &PayloadDecoder::add_heap_point);
    }
  }

  /// Calls `add` with the first `Width` values of each row. Those after the first `Required` are zero if absent.
  template <size_t Width, size_t Required = Width, class Add>
  void each_row(std::string_view message, Add add) {
    const Columns columns(message, Required);
    [&]<size_t... Field>(std::index_sequence<Field...>) {
      for (size_t row = 0; row < columns.rows(); ++row)
        (this->*add)((Field < Required ? columns[Field + 1][row] : columns.value_or_zero(Field + 1, row))...);
    }(std::make_index_sequence<Width>());
  }

  void add_module(uint64_t path, uint64_t build_id, uint64_t architecture, uint64_t kind, uint64_t pdb_path,
                  uint64_t time_stamp, uint64_t image_size) {
    modules_.add(
        profile_.intern(Module{strings_[path], strings_[build_id], enum_up_to(Architecture::Arm64, architecture),
                               enum_up_to(ModuleKind::Memory, kind), strings_[pdb_path],
                               static_cast<uint32_t>(time_stamp), static_cast<uint32_t>(image_size)}));
  }

  void add_function(uint64_t name, uint64_t module, uint64_t file, uint64_t line, uint64_t kind, uint64_t variant,
                    uint64_t hint) {
    functions_.add(
        profile_.intern(Function{strings_[name], modules_[module], strings_[file], static_cast<uint32_t>(line),
                                 enum_up_to(FunctionKind::Marker, kind), variant, strings_[hint]}));
  }

  void add_frame(uint64_t function, uint64_t file, uint64_t line, uint64_t inlined_into) {
    frames_.add(profile_.intern(
        Frame{functions_[function], strings_[file], static_cast<uint32_t>(line), frames_.rows_back(inlined_into)}));
  }

  void add_location(uint64_t module, uint64_t has_address, uint64_t address, uint64_t frame) {
    locations_.add(has_address != 0 ? profile_.location_at(modules_[module], {address})
                                    : profile_.location_of(frames_[frame]));
    add_name(locations_.next() - 1, frame);
  }

  void add_name(uint64_t location, uint64_t frame) {
    if (profile_[locations_[location]].address) profile_.name_location(locations_[location], frames_[frame]);
  }

  void add_stack(uint64_t caller, uint64_t location) {
    if (location == 0) fail("a stack has no location");
    stacks_.add(profile_.intern(Stack{stacks_.rows_back(caller), locations_[location]}));
  }

  void add_process(uint64_t pid, uint64_t name, uint64_t parent, uint64_t command, uint64_t replaces) {
    const Process row{pid, strings_[name], parent, strings_[command]};
    if (replaces == 0) return processes_.add(profile_.processes.add(row));
    profile_.processes[processes_[replaces]] = row;
  }

  void add_thread(uint64_t id, uint64_t process, uint64_t tid, uint64_t name) {
    if (id == threads_.next()) threads_.add(profile_.threads.add({}));
    if (id != 0) profile_.threads[threads_[id]] = {processes_[process], tid, strings_[name]};
  }

  void add_mapping(uint64_t process, uint64_t module, uint64_t start, uint64_t has_bias, uint64_t bias,
                   uint64_t source) {
    profile_.mappings.add({processes_[process],
                           modules_[module],
                           {start},
                           has_bias != 0 ? std::optional(LoadBias{bias}) : std::nullopt,
                           enum_up_to(MappingSource::User, source)});
  }

  void add_samples(const Columns& columns) {
    std::vector<std::span<const uint64_t>> weight_columns;
    weight_columns.reserve(profile_.metrics().size());
    for (size_t metric = 0; metric < profile_.metrics().size(); ++metric) {
      weight_columns.push_back(columns[schema::kFirstWeightField + metric]);
    }
    std::vector<uint64_t> weights(weight_columns.size());
    Nanoseconds time = 0;
    for (size_t row = 0; row < columns.rows(); ++row) {
      time += protozero::decode_zigzag64(columns[1][row]);
      for (size_t metric = 0; metric < weights.size(); ++metric) {
        weights[metric] = weight_columns[metric].empty() ? kNoWeight : weight_columns[metric][row] - 1;
      }
      const Nanoseconds duration = columns.value_or_zero(schema::kDurationField, row);
      if (time + duration < time) fail("a span ends after the end of time");
      batch_.add(
          {time, threads_[columns[2][row]], static_cast<uint32_t>(columns[3][row] - 1), stacks_[columns[4][row]],
           static_cast<uint32_t>(columns[5][row]), enum_up_to(StackQuality::InferredFrame, columns[6][row]), duration},
          weights);
      batch_.flush_if_full(sink_);
    }
    batch_.flush_to(sink_);
  }

  void add_level(uint64_t time, uint64_t thread, uint64_t stack, uint64_t count, uint64_t quality, uint64_t metric,
                 uint64_t weight) {
    levels_.resize(profile_.metrics().size());
    if (metric >= levels_.size()) fail("a row refers to a metric that does not exist");
    const Sample sample{0,
                        threads_[thread],
                        kUnknownCpu,
                        stacks_[stack],
                        static_cast<uint32_t>(count),
                        enum_up_to(StackQuality::InferredFrame, quality)};
    const uint64_t key = pack(sample.thread.value, sample.stack.value);
    levels_[metric].time = std::max(levels_[metric].time, time);
    if (count == 0 && weight == 0) {
      levels_[metric].latest.erase(key);
    } else {
      levels_[metric].latest[key] = {sample, metric, weight};
    }
  }

  void add_trace_id(uint64_t location, uint64_t id) {
    profile_.trace.ids[locations_[location]] = static_cast<uint32_t>(id);
  }

  void add_heap_size(uint64_t largest, uint64_t allocations, uint64_t bytes) {
    profile_.heap.sizes.push_back({largest, allocations, bytes});
  }
  void add_heap_point(uint64_t time, uint64_t live, uint64_t highest) {
    profile_.heap.points.push_back({time, live, highest});
  }

  void add_calls(std::string_view message) {
    if (!calls_) fail("it holds calls, but is no trace");
    ThreadId thread;
    for_each_field<schema::Calls>(message, [&](schema::Calls field, uint64_t number, std::string_view bytes) {
      if (field == schema::Calls::Thread) thread = threads_[number];
      if (field != schema::Calls::Events) return;
      CallBlock::unpack(bytes, [&](std::span<CallEvent> events) {
        for (CallEvent& event : events) {
          event.function = locations_[event.function.value];
          if (!event.function && (event.kind < CallEventKind::End || event.kind == CallEventKind::JumpOut))
            fail("a call has no function");
        }
        calls_->add(thread, events);
      });
    });
  }

  void add_code(std::string_view message) {
    CodeBlock& block = profile_.code.emplace_back();
    for_each_field<schema::Code>(message, [&](schema::Code field, uint64_t number, std::string_view bytes) {
      if (field == schema::Code::Module) block.module = modules_[number];
      if (field == schema::Code::Start) block.start = {number};
      if (field == schema::Code::Bytes) block.bytes = bytes;
      if (field == schema::Code::Spans) block.spans = read_spans(Columns(bytes, 2));
      if (field == schema::Code::Targets) block.targets = read_targets(Columns(bytes, 2));
    });
  }

  std::vector<CodeBlock::Span> read_spans(const Columns& columns) const {
    std::vector<CodeBlock::Span> spans;
    uint64_t offset = 0;
    uint64_t frame = 0;
    for (size_t row = 0; row < columns.rows(); ++row) {
      if (columns[1][row] > UINT32_MAX - offset) fail("the lines of a function are out of order");
      offset += columns[1][row];
      frame += protozero::decode_zigzag64(columns[2][row]);
      spans.push_back({static_cast<uint32_t>(offset), frames_[frame]});
    }
    return spans;
  }

  std::vector<CodeBlock::Target> read_targets(const Columns& columns) const {
    std::vector<CodeBlock::Target> targets;
    targets.reserve(columns.rows());
    for (size_t row = 0; row < columns.rows(); ++row) targets.push_back({{columns[1][row]}, strings_[columns[2][row]]});
    return targets;
  }

  Profile& profile_;
  SampleSink& sink_;
  CallSink* call_sink_;
  std::optional<CallBuilder> calls_;
  SampleBatch batch_;
  std::vector<MetricLevels> levels_;
  RowNumbers<std::string_view> strings_;
  RowNumbers<Module> modules_;
  RowNumbers<Function> functions_;
  RowNumbers<Frame> frames_;
  RowNumbers<Location> locations_;
  RowNumbers<Stack> stacks_;
  RowNumbers<Process> processes_;
  RowNumbers<Thread> threads_;
};

void read_tarry(Input& input, const ReadOptions& options, Profile& profile, SampleSink& sink) {
  expect_one_placed_run(options);
  ChunkReader chunks(input.stream());
  PayloadDecoder decoder(profile, sink, options.calls);
  bool has_data = false;
  try {
    for (; const std::optional<std::string_view> payload = chunks.next(); has_data = true) decoder.decode(*payload);
  } catch (const protozero::exception&) {
    fail("a chunk has the right checksum but is not valid protobuf");
  }
  if (!has_data) fail(chunks.damage().empty() ? "it holds only a header" : chunks.damage());
  decoder.finish();
  if (profile.run.template_name == "alloc") profile.outline.sample_noun = "block";

  const std::string kept = format_duration(profile.status.duration);
  if (!chunks.damage().empty()) {
    report_damage(profile, chunks.damage(), "the first " + kept);
  } else if (profile.status.ending.empty()) {
    profile.report({"unfinished", Severity::Warning,
                    fmt::format("The recording has no end: it is still running, the recorder was killed, or the file "
                                "was cut short. The report covers the first {}.",
                                kept)});
  }
}

}  // namespace

const Format kTarryFormat{.name = "tarry",
                          .sniff = [](const Input& input) { return starts_like_tarry_file(input.head()); },
                          .read = read_tarry,
                          .write_events = make_writer<TarryCopyWriter>,
                          .has_final_names = true,
                          .is_binary = true};

}  // namespace tarry
