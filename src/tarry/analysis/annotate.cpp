#include <algorithm>

#include <tarry/analysis/annotate.h>

namespace tarry {
namespace {

/// For each node, whether it is one of `functions` or inlined into one.
std::vector<bool> nodes_within(const Profile& profile, const CallTree& tree, const FunctionSet& functions) {
  std::vector<bool> within(tree.nodes.end_id());
  for (const CallNodeId id : tree.nodes.ids()) {
    const CallNode& node = tree.nodes[id];
    within[id.value] =
        functions.contains(profile[node.frame].function) || (node.is_inlined && within[node.caller.value]);
  }
  return within;
}

std::vector<NodeGroup> groups_by_location(const CallTree& tree, const std::vector<bool>& within) {
  return roll_up(tree, [&](CallNodeId id, const CallNode& node) {
    return within[id.value] ? std::optional<uint64_t>(node.location.value) : std::nullopt;
  });
}

bool chain_holds(const Profile& profile, FrameId frame, const FunctionSet& functions) {
  for (; frame; frame = profile[frame].inlined_into) {
    if (functions.contains(profile[frame].function)) return true;
  }
  return false;
}

AnnotatedBlock describe_block(const Profile& profile, const CodeBlock& block, const std::vector<Instruction>& listing) {
  AnnotatedBlock annotated{block.module};
  std::map<FileAddress, StringId> target_names;
  for (const CodeBlock::Target& target : block.targets) target_names[target.address] = target.name;
  for (const Instruction& instruction : listing) {
    AnnotatedInstruction& entry = annotated.instructions.emplace_back(AnnotatedInstruction{instruction});
    const auto after =
        std::ranges::upper_bound(block.spans, instruction.range.start - block.start, {}, &CodeBlock::Span::offset);
    if (after != block.spans.begin()) entry.frame = std::prev(after)->frame;
    if (instruction.target) entry.target_name = profile[target_names[*instruction.target]];
  }
  return annotated;
}

void add_weights(const Profile& profile, const CallTree& tree, const std::vector<NodeGroup>& locations,
                 AnnotatedBlock& block) {
  const auto end_of = [](const AnnotatedInstruction& entry) { return entry.instruction.range.end(); };
  for (const NodeGroup& group : locations) {
    const Location& location = profile[tree.nodes[group.example].location];
    if (location.module != block.module || !location.address) continue;
    const auto entry = std::ranges::upper_bound(block.instructions, *location.address, {}, end_of);
    if (entry == block.instructions.end() || !entry->instruction.range.contains(*location.address)) continue;
    entry->self += group.self;
    entry->total += group.total;
    entry->frame = location.frame;
    block.total += group.total;
    block.host = profile[profile.outermost(location.frame)].function;
  }
}

void add_lines(const Profile& profile, const CallTree& tree, const std::vector<bool>& within, Annotation& annotation) {
  const NodeKey by_line = [&](CallNodeId id, const CallNode& node) -> std::optional<uint64_t> {
    const Frame& frame = profile[node.frame];
    if (!within[id.value] || !frame.file || frame.line == 0) return std::nullopt;
    return pack(frame.file.value, frame.line);
  };
  for (const NodeGroup& group : roll_up(tree, by_line)) {
    const CallNode& node = tree.nodes[group.example];
    const Location& location = profile[node.location];
    annotation.lines.push_back({node.frame, group.self, group.total});
    annotation.files.try_emplace(profile[node.frame].file,
                                 SourceFile{location.module, location.address.value_or(FileAddress())});
  }
  std::ranges::sort(annotation.lines, {}, [&](const AnnotatedLine& line) {
    const Frame& frame = profile[line.frame];
    return std::tuple(~line.self.value, ~line.total.value, profile[frame.file], frame.line);
  });
}

}  // namespace

std::string_view Annotation::source_text(StringId file, uint32_t line) const {
  const auto found = files.find(file);
  if (found == files.end() || line == 0 || line > found->second.text.size()) return {};
  return found->second.text[line - 1];
}

std::vector<LocationId> locations_in(const Profile& profile, const CallTree& tree, const FunctionSet& functions) {
  std::vector<LocationId> locations;
  for (const NodeGroup& group : groups_by_location(tree, nodes_within(profile, tree, functions))) {
    locations.push_back(tree.nodes[group.example].location);
  }
  return locations;
}

Annotation annotate(const Profile& profile, const CallTree& tree, const FunctionSet& functions, const Row& function,
                    const DecodedBlocks& code, bool inlines) {
  Annotation annotation{function};
  const std::vector<bool> within = nodes_within(profile, tree, functions);
  const std::vector<NodeGroup> locations = groups_by_location(tree, within);
  for (const NodeGroup& group : locations) annotation.own += group.self;
  add_lines(profile, tree, within, annotation);

  for (const auto& [index, listing] : code) {
    AnnotatedBlock block = describe_block(profile, profile.code[index], listing);
    add_weights(profile, tree, locations, block);
    if (!functions.contains(block.host)) {
      std::erase_if(block.instructions,
                    [&](const AnnotatedInstruction& entry) { return !chain_holds(profile, entry.frame, functions); });
    }
    for (AnnotatedInstruction& entry : block.instructions) {
      if (!inlines) entry.frame = profile.outermost(entry.frame);
      if (const StringId file = profile[entry.frame].file) {
        annotation.files.try_emplace(file, SourceFile{block.module, entry.instruction.range.start});
      }
    }
    if (!block.instructions.empty()) annotation.blocks.push_back(std::move(block));
  }
  std::ranges::sort(annotation.blocks, {}, [](const AnnotatedBlock& block) {
    return std::tuple(~block.total.value, block.module, block.instructions.front().instruction.range.start);
  });
  return annotation;
}

}  // namespace tarry
