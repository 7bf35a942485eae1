#include <algorithm>
#include <utility>

#include <tarry/formats/protobuf_messages.h>
#include <tarry/formats/tarry/columns.h>
#include <tarry/formats/tarry/experiments_codec.h>
#include <tarry/formats/tarry/schema.h>
#include <tarry/formats/tarry/writer.h>

namespace tarry {
namespace {

constexpr size_t kRowsPerMessage = 16384;
constexpr size_t kFullPayload = 1U << 20U;

template <class Enum>
uint64_t number_of(Enum value) {
  return static_cast<uint64_t>(value);
}

template <class Row>
uint64_t rows_back(Id<Row> from, Id<Row> to) {
  return to ? from.value - to.value : 0;
}

uint64_t delta(uint64_t value, uint64_t& previous) {
  return protozero::encode_zigzag64(static_cast<int64_t>(value - std::exchange(previous, value)));
}

/// The ids from `first` on, which then moves past them.
template <class Row>
auto take_new(const Table<Row>& table, uint32_t& first) {
  return table.ids(std::exchange(first, table.end_id()));
}

/// Whether `row` is new to `written`, or has changed since.
template <class Row>
bool note_change(Table<Row>& written, Id<Row> id, const Row& row) {
  if (id.value != written.end_id()) return std::exchange(written[id], row) != row;
  written.add(row);
  return true;
}

std::string run_message(const Run& run) {
  return message<schema::Run>([&](auto& fields) {
    fields.add_string(schema::Run::Template, run.template_name);
    for (const std::string& word : run.command) fields.add_bytes(schema::Run::Command, word);
    fields.add_string(schema::Run::System, run.system);
    fields.add_uint64(schema::Run::Started, run.started);
    fields.add_uint32(schema::Run::RequestedRate, run.requested_rate);
    fields.add_uint64(schema::Run::Delay, run.delay);
    fields.add_string(schema::Run::Sampler, run.sampler);
  });
}

std::string outline_message(const Outline& outline) {
  return message<schema::Outline>([&](auto& fields) {
    using enum schema::Outline;
    fields.add_bytes(MainMetric, outline.main_metric);
    fields.add_bytes(SampleNoun, outline.sample_noun);
    fields.add_bytes(WhyEmpty, outline.why_empty);
    fields.add_bytes(DeepStackAdvice, outline.deep_stack_advice);
    fields.add_bytes(WhyShallow, outline.why_shallow);
    fields.add_bytes(LeftOutByDefault, outline.left_out_by_default);
    for (const auto& [label, value] : outline.facts) {
      fields.add_bytes(FactLabel, label);
      fields.add_bytes(FactValue, value);
    }
    for (const auto& [cpu, kind] : outline.cpu_kinds) {
      fields.add_uint32(Cpu, cpu);
      fields.add_bytes(CpuKind, kind);
    }
  });
}

std::string status_message(const RunStatus& status, const std::string& ending) {
  return message<schema::Status>([&](auto& fields) {
    fields.add_uint64(schema::Status::Duration, status.duration);
    fields.add_string(schema::Status::Ending, ending);
    fields.add_uint64(schema::Status::CpuTime, status.cpu_time);
    fields.add_uint64(schema::Status::TailTime, status.tail_time);
    fields.add_uint64(schema::Status::Samples, status.samples);
    fields.add_uint64(schema::Status::LostSamples, status.lost_samples);
    fields.add_uint64(schema::Status::LostEvents, status.lost_events);
    fields.add_uint64(schema::Status::UnseenTime, status.unseen_time);
  });
}

std::string code_message(const CodeBlock& block) {
  Columns spans;
  uint32_t offset = 0;
  uint64_t frame = 0;
  for (const CodeBlock::Span& span : block.spans) {
    spans.add_row({span.offset - std::exchange(offset, span.offset), delta(span.frame.value, frame)});
  }
  Columns targets;
  for (const CodeBlock::Target& target : block.targets) targets.add_row({target.address.value, target.name.value});
  return message<schema::Code>([&](auto& fields) {
    fields.add_uint64(schema::Code::Module, block.module.value);
    fields.add_uint64(schema::Code::Start, block.start.value);
    fields.add_bytes(schema::Code::Bytes, block.bytes);
    fields.add_message(schema::Code::Spans, spans.encode());
    fields.add_message(schema::Code::Targets, targets.encode());
  });
}

}  // namespace

/// Collects fields into payloads of moderate size.
class TarryEncoder::Payloads {
 public:
  void add(schema::Chunk field, std::string_view content) {
    if (payloads_.empty() || payloads_.back().size() >= kFullPayload) payloads_.emplace_back();
    protozero::pbf_builder<schema::Chunk>(payloads_.back()).add_bytes(field, content.data(), content.size());
  }

  /// Calls `add_row` for each of `items`.
  template <class Items, class AddRow>
  void add_table(schema::Chunk field, const Items& items, const AddRow& add_row) {
    Columns columns;
    for (const auto& item : items) {
      add_row(columns, item);
      if (columns.rows() == kRowsPerMessage) add(field, std::exchange(columns, {}).encode());
    }
    if (columns.rows() > 0) add(field, columns.encode());
  }

  std::vector<std::string> take() { return std::move(payloads_); }

 private:
  std::vector<std::string> payloads_;
};

std::vector<std::string> TarryEncoder::encode(const Profile& profile, const SampleBatch& samples,
                                              std::span<const Level> levels, std::span<const CallBlock> calls) {
  Payloads out;
  const bool is_first = !has_run_;
  encode_description(profile, out);
  encode_names(profile, out);
  encode_stacks(profile, out);
  if (is_first) {
    out.add_table(schema::Chunk::TraceIds, profile.trace.ids,
                  [](Columns& columns, const auto& row) { columns.add_row({row.first.value, row.second}); });
  }
  encode_threads(profile, out);
  encode_samples(samples, out);
  out.add_table(schema::Chunk::Levels, levels, [](Columns& columns, const Level& level) {
    const Sample& sample = level.sample;
    columns.add_row({sample.time, sample.thread.value, sample.stack.value, sample.count, number_of(sample.quality),
                     level.metric, level.weight});
  });
  encode_heap(profile.heap, out);
  for (const CallBlock& block : calls) {
    out.add(schema::Chunk::Calls, message<schema::Calls>([&](auto& fields) {
              fields.add_uint64(schema::Calls::Thread, block.thread().value);
              fields.add_bytes(schema::Calls::Events, block.bytes().data(), block.bytes().size());
            }));
  }
  if (const Experiments& experiments = profile.experiments; experiments.were_tried) {
    const size_t first = std::exchange(experiments_, experiments.list.size());
    out.add(schema::Chunk::Experiments, encode_experiments(experiments, first, experiments_));
  }
  for (; code_blocks_ < profile.code.size(); ++code_blocks_) {
    out.add(schema::Chunk::Code, code_message(profile.code[code_blocks_]));
  }
  out.add(schema::Chunk::Status, status_message(profile.status, ""));
  return out.take();
}

std::string TarryEncoder::encode_ending(const RunStatus& status) {
  Payloads out;
  out.add(schema::Chunk::Status, status_message(status, status.ending));
  return out.take().front();
}

void TarryEncoder::encode_description(const Profile& profile, Payloads& out) {
  if (!std::exchange(has_run_, true)) {
    out.add(schema::Chunk::Outline, outline_message(profile.outline));
    out.add(schema::Chunk::Run, run_message(profile.run));
  }
  for (; metrics_ < profile.metrics().size(); ++metrics_) {
    out.add(schema::Chunk::Metric, message<schema::Metric>([&](auto& fields) {
              fields.add_string(schema::Metric::Name, profile.metrics()[metrics_].name);
              fields.add_string(schema::Metric::Unit, profile.metrics()[metrics_].unit);
            }));
  }
  for (; diagnostics_ < profile.diagnostics().size(); ++diagnostics_) {
    const Diagnostic& diagnostic = profile.diagnostics()[diagnostics_];
    out.add(schema::Chunk::Diagnostic, message<schema::Diagnostic>([&](auto& fields) {
              fields.add_string(schema::Diagnostic::Code, diagnostic.code);
              fields.add_uint64(schema::Diagnostic::Severity, number_of(diagnostic.severity));
              fields.add_bytes(schema::Diagnostic::Message, diagnostic.message);
            }));
  }
}

void TarryEncoder::encode_names(const Profile& profile, Payloads& out) {
  for (const StringId id : take_new(profile.strings(), strings_)) out.add(schema::Chunk::String, profile[id]);
  out.add_table(schema::Chunk::Modules, take_new(profile.modules(), modules_), [&](Columns& columns, ModuleId id) {
    const Module& row = profile[id];
    columns.add_row({row.path.value, row.build_id.value, number_of(row.architecture), number_of(row.kind),
                     row.pdb_path.value, row.time_stamp, row.image_size});
  });
  out.add_table(schema::Chunk::Functions, take_new(profile.functions(), functions_),
                [&](Columns& columns, FunctionId id) {
                  const Function& row = profile[id];
                  columns.add_row({row.name.value, row.module.value, row.file.value, row.line, number_of(row.kind),
                                   row.variant, row.hint.value});
                });
  out.add_table(schema::Chunk::Frames, take_new(profile.frames(), frames_), [&](Columns& columns, FrameId id) {
    const Frame& row = profile[id];
    columns.add_row({row.function.value, row.file.value, row.line, rows_back(id, row.inlined_into)});
  });
}

void TarryEncoder::encode_stacks(const Profile& profile, Payloads& out) {
  out.add_table(schema::Chunk::Names, std::exchange(unnamed_, {}), [&](Columns& columns, LocationId id) {
    if (profile[id].frame) {
      columns.add_row({id.value, profile[id].frame.value});
    } else {
      unnamed_.push_back(id);
    }
  });
  out.add_table(
      schema::Chunk::Locations, take_new(profile.locations(), locations_), [&](Columns& columns, LocationId id) {
        const Location& row = profile[id];
        columns.add_row(
            {row.module.value, row.address ? 1U : 0U, row.address.value_or(FileAddress()).value, row.frame.value});
        if (!row.frame) unnamed_.push_back(id);
      });
  out.add_table(schema::Chunk::Stacks, take_new(profile.stacks(), stacks_), [&](Columns& columns, StackId id) {
    columns.add_row({rows_back(id, profile[id].caller), profile[id].location.value});
  });
}

void TarryEncoder::encode_threads(const Profile& profile, Payloads& out) {
  out.add_table(schema::Chunk::Processes, profile.processes.ids(), [&](Columns& columns, ProcessId id) {
    const Process& row = profile.processes[id];
    const bool is_new = id.value == processes_.end_id();
    if (note_change(processes_, id, row))
      columns.add_row({row.pid, row.name.value, row.parent, row.command.value, is_new ? 0 : id.value});
  });
  out.add_table(schema::Chunk::Mappings, take_new(profile.mappings, mappings_), [&](Columns& columns, Id<Mapping> id) {
    const Mapping& row = profile.mappings[id];
    columns.add_row({row.process.value, row.module.value, row.start.value, row.bias ? 1U : 0U,
                     row.bias.value_or(LoadBias()).value, number_of(row.source)});
  });
  out.add_table(schema::Chunk::Threads, profile.threads.ids(), [&](Columns& columns, ThreadId id) {
    const Thread& row = profile.threads[id];
    if (note_change(threads_, id, row)) columns.add_row({id.value, row.process.value, row.tid, row.name.value});
  });
}

void TarryEncoder::encode_heap(const HeapHistory& heap, Payloads& out) {
  out.add_table(schema::Chunk::HeapSizes, heap.sizes, [](Columns& columns, const HeapHistory::SizeClass& size) {
    columns.add_row({size.largest, size.allocations, size.bytes});
  });
  out.add_table(schema::Chunk::HeapPoints,
                std::span(heap.points).subspan(std::exchange(heap_points_, heap.points.size())),
                [](Columns& columns, const HeapHistory::Point& point) {
                  columns.add_row({point.time, point.live, point.highest});
                });
}

void TarryEncoder::encode_samples(const SampleBatch& batch, Payloads& out) {
  uint64_t time = 0;
  const bool has_spans = std::ranges::any_of(batch.samples(), [](const Sample& each) { return each.duration != 0; });
  out.add_table(schema::Chunk::Samples, std::views::iota(size_t{0}, batch.size()), [&](Columns& columns, size_t row) {
    const Sample& sample = batch.samples()[row];
    if (columns.rows() == 0) time = 0;
    // Adding one turns `kUnknownCpu` and `kNoWeight` into zero.
    columns.add_row({delta(sample.time, time), sample.thread.value, sample.cpu + 1U, sample.stack.value, sample.count,
                     number_of(sample.quality)});
    if (has_spans) columns.add_value(schema::kDurationField, sample.duration);
    for (size_t metric = 0; metric < batch.weights().size(); ++metric) {
      columns.add_value(schema::kFirstWeightField + metric, batch.weights()[metric][row] + 1);
    }
  });
}

}  // namespace tarry
