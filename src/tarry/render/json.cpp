#include <nlohmann/json.hpp>

#include <tarry/render/json.h>

namespace tarry {
namespace {

using Json = nlohmann::ordered_json;

template <class Items, class Convert>
Json array_of(const Items& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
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
                      {"inferred", selection.samples_of(InferredDeep) + selection.samples_of(InferredNoRules)},
                      {"truncated", selection.samples_of(CutDeep) + selection.samples_of(CutNoRules)}};
  return object;
}

Json row_json(const Row& row) {
  Json object = with_weights({{"name", row.name}, {"module", row.module}, {"file", row.file}, {"line", row.line}},
                             row.self, row.total);
  object["inlined"] = row.is_inlined;
  if (row.address) object["address"] = row.address->value;
  if (row.pid) object["pid"] = *row.pid;
  if (row.tid) object["tid"] = *row.tid;
  return object;
}

Json frame_json(const Profile& profile, FrameId id) {
  const Frame& frame = profile[id];
  return {{"function", profile[profile[frame.function].name]}, {"file", profile[frame.file]}, {"line", frame.line}};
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
  object["cpus"] =
      array_of(selection.cpus, [](const auto& cpu) { return with_weight({{"cpu", cpu.first}}, cpu.second); });
  object["timeline"] = {{"start", selection.timeline.start},
                        {"bucket", selection.timeline.step},
                        {"totals", array_of(selection.timeline.steps, [](const Weight& step) { return step.value; })}};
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
              {"rate", profile.run.requested_rate},
              {"lost_samples", profile.status.lost_samples}};
  object.update(selection_json(context.selection));
  object["processes"] = array_of(contents.processes, [&](const Contents::ProcessEntry& entry) {
    const Process& process = profile.processes[entry.process];
    return with_weight({{"pid", process.pid}, {"name", profile[process.name]}, {"threads", entry.threads}},
                       entry.weight);
  });
  object["threads"] = array_of(contents.threads, [&](const auto& entry) {
    const Thread& thread = profile.threads[entry.first];
    return with_weight(
        {{"pid", profile.processes[thread.process].pid}, {"tid", thread.tid}, {"name", profile[thread.name]}},
        entry.second);
  });
  object["modules"] = array_of(contents.modules, [&](const auto& entry) {
    const Module& module = profile[entry.first];
    return with_weight({{"name", profile.module_name(entry.first)},
                        {"path", profile[module.path]},
                        {"build_id", profile[module.build_id]},
                        {"architecture", name_of(module.architecture)}},
                       entry.second);
  });
  return finish(std::move(object), context.diagnostics);
}

std::string metrics_json(const JsonContext& context, const std::vector<MetricTotal>& metrics) {
  const auto entry = [](const MetricTotal& each) { return with_weight(metric_json(each.metric), each.total); };
  return finish({{"metrics", array_of(metrics, entry)}}, context.diagnostics);
}

std::string diagnostics_json(const Diagnostics& diagnostics) { return finish(Json::object(), diagnostics); }

}  // namespace tarry
