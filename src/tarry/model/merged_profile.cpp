#include <algorithm>

#include <fmt/format.h>

#include <tarry/base/error.h>
#include <tarry/base/integer_map.h>
#include <tarry/base/text.h>
#include <tarry/model/call_tree.h>
#include <tarry/model/merged_profile.h>

namespace tarry {

struct StackSums::Cells {
  /// By metric and quality, and then by thread and stack.
  std::vector<IntegerMap<Weight>> maps;
  std::vector<uint64_t> totals;

  void add(size_t metric, const Sample& sample, const Weight& weight) {
    const size_t index = metric * kStackQualityCount + static_cast<size_t>(sample.quality);
    if (index >= maps.size()) maps.resize(index + 1);
    if (metric >= totals.size()) totals.resize(metric + 1);
    add_weight(totals[metric], weight.value);
    maps[index][pack(sample.thread.value, sample.stack.value)] += weight;
  }

  template <class Visitor>
  void visit(const Visitor& visitor) const {
    for (size_t index = 0; index < maps.size(); ++index) {
      const auto quality = static_cast<StackQuality>(index % kStackQualityCount);
      // Filling one hash table in the order of another takes quadratic time.
      std::vector<std::pair<uint64_t, Weight>> cells(maps[index].begin(), maps[index].end());
      std::ranges::sort(cells, {}, [](const auto& cell) { return cell.first; });
      for (const auto& [key, weight] : cells)
        visitor(index / kStackQualityCount, Sample{0, {high_half(key)}, kUnknownCpu, {low_half(key)}, 0, quality},
                weight);
    }
  }
};

StackSums::StackSums() : cells_(std::make_unique<Cells>()) {}
StackSums::~StackSums() = default;

void StackSums::accept(const SampleBatch& batch) {
  for (size_t metric = 0; metric < batch.weights().size(); ++metric) {
    for (size_t row = 0; row < batch.size(); ++row) {
      const uint64_t value = batch.weights()[metric][row];
      if (value != kNoWeight) cells_->add(metric, batch.samples()[row], {value, batch.samples()[row].count});
    }
  }
}

void StackSums::send_to(SampleSink& sink) const {
  SampleBatch batch;
  std::vector<uint64_t> weights;
  cells_->visit([&](size_t metric, Sample sample, Weight weight) {
    weights.assign(metric + 1, kNoWeight);
    do {
      sample.count = static_cast<uint32_t>(std::min<uint64_t>(weight.samples, UINT32_MAX));
      weight.samples -= sample.count;
      weights[metric] = std::exchange(weight.value, 0);
      batch.add(sample, weights);
    } while (weight.samples > 0);
    batch.flush_if_full(sink);
  });
  batch.flush_to(sink);
}

/// From the ids of one profile to those of the sum. A row refers only to earlier ones.
class MergedProfile::Copier {
 public:
  Copier(const Profile& from, MergedProfile& into) : from_(from), into_(into), to_(into.profile_) {
    for (const StringId id : from.strings().ids()) strings_.push_back(to_.intern(from[id]));
    for (const ModuleId id : from.modules().ids()) modules_.push_back(copy(from[id]));
    for (const FunctionId id : from.functions().ids()) {
      const Function& row = from[id];
      functions_.push_back(
          to_.intern(Function{strings_[row.name.value], modules_[row.module.value], strings_[row.file.value], row.line,
                              row.kind, row.variant, strings_[row.hint.value]}));
    }
    for (const FrameId id : from.frames().ids()) {
      const Frame& row = from[id];
      frames_.push_back(to_.intern(
          Frame{functions_[row.function.value], strings_[row.file.value], row.line, frames_[row.inlined_into.value]}));
    }
    for (const LocationId id : from.locations().ids()) locations_.push_back(copy(from[id]));
    for (const StackId id : from.stacks().ids())
      stacks_.push_back(to_.intern(Stack{stacks_[from[id].caller.value], locations_[from[id].location.value]}));
    for (const ThreadId id : from.threads.ids()) threads_.push_back(copy(from.threads[id]));
    for (const CodeBlock& block : from.code) copy(block);
  }

  Sample operator()(Sample sample) const {
    sample.thread = threads_[sample.thread.value];
    sample.stack = stacks_[sample.stack.value];
    return sample;
  }

 private:
  ModuleId copy(const Module& row) {
    const Module module{strings_[row.path.value],
                        strings_[row.build_id.value],
                        row.architecture,
                        row.kind,
                        strings_[row.pdb_path.value],
                        row.time_stamp,
                        row.image_size};
    if (!module.build_id) return to_.intern(module);
    ModuleId& known = into_.modules_by_id_[module.build_id];
    return known ? known : known = to_.intern(module);
  }

  LocationId copy(const Location& row) {
    const FrameId frame = frames_[row.frame.value];
    // Without a build id, one address may be in different functions.
    if (!row.address || (frame && !from_[row.module].build_id)) return to_.location_of(frame);
    const LocationId id = to_.location_at(modules_[row.module.value], *row.address);
    if (to_.detail_of(frame) > to_.detail_of(to_[id].frame)) to_.name_location(id, frame);
    return id;
  }

  ThreadId copy(const Thread& row) {
    const StringId process_name = strings_[from_.processes[row.process].name.value];
    ProcessId& process = into_.processes_[process_name];
    if (!process) process = to_.processes.add({into_.processes_.size(), process_name});
    ThreadId& thread = into_.threads_[{process, strings_[row.name.value]}];
    if (!thread) thread = to_.threads.add({process, into_.threads_.size(), strings_[row.name.value]});
    return thread;
  }

  void copy(const CodeBlock& block) {
    const ModuleId module = modules_[block.module.value];
    if (!to_[module].build_id || !into_.code_.try_emplace({module, block.start}, to_.code.size()).second) return;
    CodeBlock& copied = to_.code.emplace_back(block);
    copied.module = module;
    for (CodeBlock::Span& span : copied.spans) span.frame = frames_[span.frame.value];
    for (CodeBlock::Target& target : copied.targets) target.name = strings_[target.name.value];
  }

  const Profile& from_;
  MergedProfile& into_;
  Profile& to_;
  std::vector<StringId> strings_{StringId()};
  std::vector<ModuleId> modules_{ModuleId()};
  std::vector<FunctionId> functions_{FunctionId()};
  std::vector<FrameId> frames_{FrameId()};
  std::vector<LocationId> locations_{LocationId()};
  std::vector<StackId> stacks_{StackId()};
  std::vector<ThreadId> threads_{ThreadId()};
};

void MergedProfile::add_rows(const Profile& from, const StackSums& sums) {
  std::vector<size_t> metrics;
  for (const Metric& metric : from.metrics()) {
    const std::string& unit = profile_.metrics()[metrics.emplace_back(profile_.intern(metric))].unit;
    if (unit != metric.unit)
      fail(fmt::format("{} is in {} in one profile, and in {} in another", metric.name, metric.unit, unit));
  }
  const Copier copied(from, *this);
  sums.cells_->visit([&](size_t metric, const Sample& sample, const Weight& weight) {
    sums_.cells_->add(metrics[metric], copied(sample), weight);
  });
}

void MergedProfile::add_description(const Profile& from) {
  const auto keep_if_shared = [&](auto& kept, const auto& other,
                                  const std::remove_cvref_t<decltype(kept)>& mixed = {}) {
    kept = files_ == 0 || kept == other ? other : mixed;
  };
  keep_if_shared(profile_.run.template_name, from.run.template_name);
  keep_if_shared(profile_.run.command, from.run.command);
  keep_if_shared(profile_.run.sampler, from.run.sampler);
  keep_if_shared(profile_.run.system, from.run.system);
  keep_if_shared(profile_.outline.main_metric, from.outline.main_metric);
  keep_if_shared(profile_.outline.sample_noun, from.outline.sample_noun, "stack");
  keep_if_shared(profile_.outline.deep_stack_advice, from.outline.deep_stack_advice);
  keep_if_shared(profile_.outline.why_shallow, from.outline.why_shallow);
  for (const auto figure : {&RunStatus::duration, &RunStatus::cpu_time, &RunStatus::tail_time, &RunStatus::samples,
                            &RunStatus::lost_samples, &RunStatus::lost_events, &RunStatus::unseen_time})
    profile_.status.*figure += from.status.*figure;
}

void MergedProfile::add(const Profile& profile, const StackSums& sums, const std::string& origin) {
  add_rows(profile, sums);
  add_description(profile);
  ++files_;
  for (const Metric& metric : profile.metrics()) ++files_by_metric_[metric.name];
  std::map<std::string, Diagnostic> by_code;
  for (const Diagnostic& diagnostic : profile.diagnostics()) by_code.try_emplace(diagnostic.code, diagnostic);
  for (const auto& [code, diagnostic] : by_code) {
    Remark& remark = remarks_[code];
    if (remark.files++ == 0)
      remark.first = {code, std::min(diagnostic.severity, Severity::Warning), origin + ": " + diagnostic.message};
  }
}

void MergedProfile::add(const MergedProfile& other) {
  if (other.files_ == 0) return;
  add_rows(other.profile_, other.sums_);
  add_description(other.profile_);
  files_ += other.files_;
  for (const auto& [name, files] : other.files_by_metric_) files_by_metric_[name] += files;
  for (const auto& [code, remark] : other.remarks_)
    remarks_.try_emplace(code, Remark{remark.first}).first->second.files += remark.files;
}

Profile& MergedProfile::finish() {
  // Experiments are not summed.
  if (profile_.run.template_name == "causal") profile_.run.template_name.clear();
  profile_.status.ending = "merged from " + format_count(files_, "profile");
  std::vector<std::string> partial;
  for (const auto& [name, files] : files_by_metric_) {
    if (files < files_) partial.push_back(fmt::format("{} is in {}", name, files));
  }
  if (!partial.empty()) {
    profile_.report({"different-metrics", Severity::Warning,
                     fmt::format("A report covers only the profiles that have its metric. Of the {}, {}. Choose one "
                                 "with --metric, or record them alike.",
                                 files_, fmt::join(partial, ", "))});
  }
  for (auto [code, remark] : remarks_) {
    if (remark.files > 1)
      remark.first.message += fmt::format(" The like holds for {}.", format_count(remark.files - 1, "more profile"));
    profile_.report(remark.first);
  }
  return profile_;
}

}  // namespace tarry
