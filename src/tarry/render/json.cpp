#include <nlohmann/json.hpp>

#include <tarry/render/json.h>
#include <tarry/render/text_causal.h>

namespace tarry {
namespace {

using Json = nlohmann::ordered_json;

template <class Items, class Convert>
Json array_of(const Items& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

std::string finish(Json object, const Diagnostics& diagnostics) {
  object["diagnostics"] = array_of(diagnostics, [](const Diagnostic& each) {
    return Json{{"code", each.code}, {"severity", name_of(each.severity)}, {"message", each.message}};
  });
  // Escaping all that is not ASCII keeps a name from steering a terminal.
  return object.dump(1, ' ', true, Json::error_handler_t::replace) + "\n";
}

Json metric_json(const Metric& metric) { return {{"name", metric.name}, {"unit", metric.unit}}; }

Json with_weight(Json object, const Weight& weight) {
  object["total"] = weight.value;
  object["samples"] = weight.samples;
  return object;
}

Json with_weights(Json object, const Weight& self, const Weight& total) {
  object["self"] = self.value;
  object["total"] = total.value;
  object["samples"] = self.samples;
  object["total_samples"] = total.samples;
  return object;
}

Json selection_json(const Selection& selection) {
  using enum StackQuality;
  Json object = with_weight({{"metric", metric_json(selection.tree.metric)}}, selection.tree.total());
  object["stacks"] = {{"whole", selection.samples_of(Whole)},
                      {"inferred", selection.samples_of(InferredDeep) + selection.samples_of(InferredNoRules) +
                                       selection.samples_of(InferredFrame)},
                      {"truncated", selection.samples_of(CutDeep) + selection.samples_of(CutNoRules)}};
  return object;
}

Json timeline_json(const Timeline& timeline) {
  return {{"start", timeline.start},
          {"bucket", timeline.step},
          {"totals", array_of(timeline.steps, [](const Weight& step) { return step.value; })}};
}

Json place_json(const Row& row) {
  Json object{{"name", row.name}, {"module", row.module}, {"file", row.file}, {"line", row.line}};
  if (!row.hint.empty()) object["hint"] = row.hint;
  object["inlined"] = row.is_inlined;
  if (row.address) object["address"] = row.address->value;
  if (row.pid) object["pid"] = *row.pid;
  if (row.tid) object["tid"] = *row.tid;
  if (row.parent) object.update({{"parent", *row.parent}, {"command", row.command}});
  return object;
}

Json row_json(const Row& row) { return with_weights(place_json(row), row.self, row.total); }

/// Null for the metrics of blocks that are the program's.
const char* key_of_other_memory(const Metric& metric) {
  if (metric.name == heap_metric::kMapped) return "mapped_bytes";
  if (metric.name == heap_metric::kMappedPeak) return "mapped_peak_bytes";
  if (metric.name == heap_metric::kMappedLive) return "mapped_live_bytes";
  return metric.name == heap_metric::kKeptByRuntime ? "runtime_kept_bytes" : nullptr;
}

Json frame_json(const Profile& profile, FrameId id) {
  const Frame& frame = profile[id];
  return {{"function", profile[profile[frame.function].name]}, {"file", profile[frame.file]}, {"line", frame.line}};
}

Json module_json(const Profile& profile, ModuleId id) {
  const Module& module = profile[id];
  return {{"name", profile.module_name(id)},
          {"path", profile[module.path]},
          {"build_id", profile[module.build_id]},
          {"architecture", name_of(module.architecture)}};
}

Json instruction_json(const Profile& profile, const AnnotatedBlock& block, const AnnotatedInstruction& entry) {
  const Instruction& instruction = entry.instruction;
  Json object =
      with_weights({{"address", instruction.range.start.value}, {"text", instruction.text}}, entry.self, entry.total);
  object.update(frame_json(profile, entry.frame));
  object["module"] = profile.module_name(block.module);
  Json& callers = object["inlined_into"] = Json::array();
  for (FrameId frame = profile[entry.frame].inlined_into; frame; frame = profile[frame].inlined_into) {
    callers.push_back(frame_json(profile, frame));
  }
  if (instruction.target) object["target"] = instruction.target->value;
  if (!entry.target_name.empty()) object["target_name"] = entry.target_name;
  if (instruction.fed_by) object["fed_by"] = instruction.fed_by->value;
  return object;
}

}  // namespace

std::string hotspots_json(const JsonContext& context, const Hotspots& hotspots) {
  const Selection& selection = context.selection;
  Json object = selection_json(selection);
  object["by"] = kGroupingNames[static_cast<size_t>(hotspots.by)];
  object["rows"] = array_of(hotspots.ranking.rows, row_json);
  object["omitted_rows"] = hotspots.ranking.omitted;
  if (!hotspots.threads.empty()) {
    const auto reason_json = [](const ThreadStates::Reason& reason) {
      return Json{{"on", reason.on}, {"in", reason.in}, {"total", reason.total}};
    };
    object["thread_states"] = array_of(hotspots.threads, [&](const ThreadStates& row) {
      return Json{{"name", row.name},
                  {"tids", row.tids},
                  {"running", row.running},
                  {"runnable", row.runnable},
                  {"blocked", row.blocked},
                  {"blocked_on", row.main_reason().on},
                  {"blocked_in", row.main_reason().in},
                  {"reasons", array_of(row.reasons, reason_json)}};
    });
    object["omitted_threads"] = hotspots.omitted_threads;
  }
  object["cpus"] = array_of(selection.cpus, [&](const auto& cpu) {
    Json entry = with_weight({{"cpu", cpu.first}}, cpu.second);
    const std::map<uint32_t, std::string>& kinds = context.profile.outline.cpu_kinds;
    if (kinds.contains(cpu.first)) entry["kind"] = kinds.at(cpu.first);
    return entry;
  });
  object["timeline"] = timeline_json(selection.timeline);
  return finish(std::move(object), context.diagnostics);
}

std::string callgraph_json(const JsonContext& context, const Callgraph& graph) {
  Json object = selection_json(context.selection);
  const Ranking& ranking = graph.focus ? graph.focus->callees : graph.functions;
  object["rows"] = array_of(ranking.rows, row_json);
  object["omitted_rows"] = ranking.omitted;
  if (graph.focus) {
    object["function"] = row_json(graph.focus->function);
    object["callers"] = array_of(graph.focus->callers.rows, row_json);
    object["omitted_callers"] = graph.focus->callers.omitted;
    object["callees"] = array_of(graph.focus->callees.rows, row_json);
  }
  if (graph.tree) {
    object["tree"] = array_of(graph.tree->lines, [](const FunctionTree::Line& line) {
      Json row = row_json(line.row);
      row["depth"] = line.depth;
      row["recursive"] = line.is_recursive;
      return row;
    });
  }
  return finish(std::move(object), context.diagnostics);
}

std::string annotation_json(const JsonContext& context, const Annotation& annotation) {
  const Profile& profile = context.profile;
  const Row& function = annotation.function;
  Json object = with_weight({{"function", function.name},
                             {"module", function.module},
                             {"file", function.file},
                             {"line", function.line},
                             {"metric", metric_json(context.selection.tree.metric)}},
                            annotation.own);
  object["total_with_callees"] = function.total.value;
  Json& instructions = object["instructions"] = Json::array();
  for (const AnnotatedBlock& block : annotation.blocks) {
    for (const AnnotatedInstruction& entry : block.instructions)
      instructions.push_back(instruction_json(profile, block, entry));
  }
  object["lines"] = array_of(annotation.lines, [&](const AnnotatedLine& line) {
    Json entry = with_weights(frame_json(profile, line.frame), line.self, line.total);
    const std::string_view text = annotation.source_text(profile[line.frame].file, profile[line.frame].line);
    if (!text.empty()) entry["text"] = text;
    return entry;
  });
  return finish(std::move(object), context.diagnostics);
}

std::string contents_json(const JsonContext& context, std::string_view format, const Contents& contents) {
  const Profile& profile = context.profile;
  Json object{{"format", format},
              {"template", profile.run.template_name},
              {"command", profile.run.command},
              {"system", profile.run.system},
              {"started", profile.run.started},
              {"duration", profile.status.duration},
              {"ending", profile.status.ending},
              {"cpu_time", profile.status.cpu_time},
              {"sampler", profile.run.sampler},
              {"rate", profile.run.requested_rate},
              {"lost_samples", profile.status.lost_samples}};
  object.update(selection_json(context.selection));
  const Outline& outline = profile.outline;
  object["facts"] =
      array_of(outline.facts, [](const auto& fact) { return Json{{"name", fact.first}, {"value", fact.second}}; });
  object["run"] = std::max<uint64_t>(outline.chosen_run, 1);
  object["runs"] = array_of(outline.runs, [](const Outline::RunEntry& run) {
    return Json{{"number", run.number}, {"has_data", or_null(run.has_data)}};
  });
  object["tables"] = array_of(outline.tables, [](const Outline::TableEntry& table) {
    return Json{{"name", table.name}, {"rows", or_null(table.rows)}, {"settings", table.settings}};
  });
  object["processes"] = array_of(contents.processes, [&](const Contents::ProcessEntry& entry) {
    const Process& process = profile.processes[entry.process];
    return with_weight({{"pid", process.pid},
                        {"parent", process.parent},
                        {"name", profile[process.name]},
                        {"command", profile[process.command]},
                        {"threads", entry.threads}},
                       entry.weight);
  });
  object["threads"] = array_of(contents.threads, [&](const auto& entry) {
    const Thread& thread = profile.threads[entry.first];
    return with_weight(
        {{"pid", profile.processes[thread.process].pid}, {"tid", thread.tid}, {"name", profile[thread.name]}},
        entry.second);
  });
  object["modules"] = array_of(contents.modules, [&](const auto& entry) {
    return with_weight(module_json(profile, entry.first), entry.second);
  });
  return finish(std::move(object), context.diagnostics);
}

std::string metrics_json(const JsonContext& context, const std::vector<MetricTotal>& metrics) {
  const auto entry = [](const MetricTotal& each) { return with_weight(metric_json(each.metric), each.total); };
  return finish({{"metrics", array_of(metrics, entry)}}, context.diagnostics);
}

std::string counters_json(const JsonContext& context, const MetricTable& table, const std::vector<Ratio>& ratios) {
  const auto with_values = [&](Json object, const std::vector<uint64_t>& values) {
    object["values"] = values;
    object["ratios"] = array_of(ratios, [&](const Ratio& ratio) { return or_null(ratio.of(values)); });
    return object;
  };
  Json object = with_values(selection_json(context.selection), table.totals);
  object["metrics"] = array_of(table.metrics, metric_json);
  object["ratio_names"] = array_of(ratios, [](const Ratio& ratio) { return ratio.name; });
  object["rows"] = array_of(
      table.entries, [&](const MetricTable::Entry& entry) { return with_values(row_json(entry.row), entry.values); });
  object["omitted_rows"] = table.omitted;
  return finish(std::move(object), context.diagnostics);
}

std::string heap_json(const JsonContext& context, const HeapReport& report) {
  const MetricTable& table = report.table;
  const auto with_values = [&](Json object, const std::vector<uint64_t>& values) {
    const auto value_of = [&](std::optional<size_t> column) { return column ? values[*column] : 0; };
    object["allocations"] = value_of(table.find(heap_metric::kAllocations));
    object["bytes"] = value_of(table.find(heap_metric::kBytes));
    object["peak_bytes"] = value_of(table.find(heap_metric::kPeak));
    object["leaked_bytes"] = value_of(table.find(heap_metric::kLeaked)) + value_of(table.find(heap_metric::kLive));
    object["still_live_bytes"] = value_of(table.find(heap_metric::kLive));
    object["short_lived"] = value_of(table.find(heap_metric::kShortLived));
    for (size_t column = 0; column < values.size(); ++column) {
      if (const char* key = key_of_other_memory(table.metrics[column])) object[key] = values[column];
    }
    return object;
  };
  Json object = with_values(Json::object(), table.totals);
  for (const auto& [metric, total] : report.other_memory) object[key_of_other_memory(metric)] = total.value;
  object["sizes"] = array_of(report.sizes, [](const HeapHistory::SizeClass& size) {
    return Json{{"up_to", size.largest}, {"allocations", size.allocations}, {"bytes", size.bytes}};
  });
  object["timeline"] = timeline_json(report.live);
  object["rows"] = array_of(
      table.entries, [&](const MetricTable::Entry& entry) { return with_values(place_json(entry.row), entry.values); });
  object["omitted_rows"] = table.omitted;
  return finish(std::move(object), context.diagnostics);
}

std::string causal_json(const JsonContext& context, const CausalReport& report) {
  const auto gain_json = [](const Gain& gain) {
    return Json{{"speedup", gain.speedup},
                {"gain", gain.value},
                {"low", gain.low},
                {"high", gain.high},
                {"experiments", gain.experiments}};
  };
  const auto cause_json = [&](const CausalRow& row) {
    Json entry{{"name", row.function.empty() ? format_position(row.file, row.line) : std::string(row.function)},
               {"file", row.file},
               {"line", row.line},
               {"point", row.point.name},
               {"kind", row.point.is_latency ? "latency" : "throughput"},
               {"curve", array_of(row.curve.gains, gain_json)},
               {"slope", gain_json(row.curve.slope)},
               {"best", gain_json(row.curve.best)},
               {"cpu_share", row.cpu_share},
               {"wait_share", row.wait_share},
               {"phase_share", row.phase_share},
               {"summary", describe_curve(row)}};
    if (!row.source.empty()) entry["text"] = row.source;
    return entry;
  };
  return finish({{"experiments", report.experiments},
                 {"settled", report.is_settled},
                 {"rows", array_of(report.rows, cause_json)},
                 {"omitted_rows", report.omitted}},
                context.diagnostics);
}

std::string calls_json(const JsonContext& context, const CallsReport& report) {
  const Profile& profile = context.profile;
  const auto time = [&](Ticks ticks) { return profile.trace.to_nanoseconds(ticks); };
  const auto function_json = [&](const CallRow& entry) {
    Json object = place_json(entry.row);
    object.update({{"id", entry.id},
                   {"count", entry.count},
                   {"inferred", entry.inferred},
                   {"total", entry.row.total.value},
                   {"self", entry.row.self.value}});
    for (size_t index = 0; index < kCallPercentiles.size(); ++index) {
      object[std::string(kCallOrderNames[static_cast<size_t>(CallOrder::Min) + index])] =
          entry.durations ? Json(time((*entry.durations)[index])) : Json();
    }
    return object;
  };
  const auto slow_json = [&](const SlowCall& slow) {
    return Json{{"duration", time(slow.call.duration)},         {"start", time(slow.call.start)},
                {"tid", profile.threads[slow.call.thread].tid}, {"argument", or_null(slow.call.argument)},
                {"inferred", slow.call.is_end_inferred},        {"callers", slow.callers}};
  };
  const auto event_json = [&](const CustomEvent& event) {
    return Json{{"time", time(event.time)},
                {"tid", profile.threads[event.thread].tid},
                {"type", event.type},
                {"data", event.data}};
  };
  return finish({{"rows", array_of(report.rows, function_json)},
                 {"omitted_rows", report.omitted},
                 {"histogram",
                  array_of(report.histogram,
                           [](const auto& bucket) { return Json{{"up_to", bucket.first}, {"count", bucket.second}}; })},
                 {"slowest", array_of(report.slowest, slow_json)},
                 {"events", array_of(report.events, event_json)},
                 {"event_count", report.event_count}},
                context.diagnostics);
}

std::string diff_json(const Diff& diff, const Diagnostics& diagnostics) {
  const auto with_change = [](Json object, const DiffRow& row) {
    object.update({{"before", row.before}, {"after", row.after}, {"noise", row.is_noise}});
    return object;
  };
  Json object = with_change({{"metric", metric_json(diff.metric)}}, diff.total);
  object["regression"] = diff.regression;
  object["rows"] = array_of(diff.rows, [&](const DiffRow& row) { return with_change({{"name", row.name}}, row); });
  object["omitted_rows"] = diff.omitted;
  return finish(std::move(object), diagnostics);
}

std::string instrumented_json(const std::vector<InstrumentedFunction>& functions) {
  const auto function_json = [](const InstrumentedFunction& each) {
    return Json{{"id", each.id},       {"address", each.address.value},
                {"sleds", each.sleds}, {"name", each.name},
                {"file", each.file},   {"line", each.line}};
  };
  return finish({{"functions", array_of(functions, function_json)}}, {});
}

std::string slides_json(const JsonContext& context, const Slides& slides) {
  const Profile& profile = context.profile;
  const auto image_json = [&](const Slides::Placed& image) {
    const Mapping& mapping = image.mapping;
    Json entry = with_weight(module_json(profile, mapping.module), image.weight);
    entry["pid"] = mapping.process ? Json(profile.processes[mapping.process].pid) : Json();
    entry["load_address"] = mapping.start.value;
    entry["slide"] = mapping.bias ? Json(mapping.bias->value) : Json();
    entry["source"] = name_of(mapping.source);
    return entry;
  };
  const auto candidate_json = [&](const SlideCandidate& candidate) {
    Json entry = module_json(profile, candidate.module);
    entry.update({{"slide", candidate.slide.value},
                  {"addresses", candidate.inside},
                  {"fitting", candidate.explained},
                  {"hottest", candidate.hottest}});
    return entry;
  };
  return finish(
      {{"images", array_of(slides.images, image_json)}, {"candidates", array_of(slides.candidates, candidate_json)}},
      context.diagnostics);
}

std::string checkups_json(const std::vector<Checkup>& machine, const std::vector<Checkup>& program) {
  const auto checkup_json = [](const Checkup& each) {
    return Json{{"topic", each.topic}, {"verdict", each.verdict_name()}, {"detail", each.detail}};
  };
  return finish({{"machine", array_of(machine, checkup_json)}, {"program", array_of(program, checkup_json)}}, {});
}

std::string diagnostics_json(const Diagnostics& diagnostics) { return finish(Json::object(), diagnostics); }

}  // namespace tarry
