#include <algorithm>
#include <map>

#include <tarry/base/printable.h>
#include <tarry/base/text.h>
#include <tarry/formats/folded/folded.h>

namespace tarry {
namespace {

/// It wants a stack of several frames too, because `-f` replaces what this recognises and "NAME 12" could be anything.
bool sniff_folded(const Input& input) {
  std::vector<std::string_view> lines = split(input.head(), '\n');
  lines.pop_back();  // Empty, or cut off by the end of the head.
  const auto ends_in_weight = [](std::string_view line) {
    return contains(line, " ") && parse_unsigned(trim(line.substr(line.rfind(' '))));
  };
  return std::ranges::all_of(lines, ends_in_weight) && contains(input.head(), ";") &&
         (!lines.empty() || input.head().size() == PeekableSource::kHeadSize);
}

/// The stacks that have the same names. Callees are in order of name, so that output does not depend on ids.
struct FoldedNode {
  std::map<std::string_view, size_t> callees;
  uint64_t self = 0;
};

std::vector<FoldedNode> fold(const Profile& profile, const CallTree& tree) {
  std::vector<FoldedNode> folded(1);
  std::vector<size_t> index_of(tree.nodes.end_id());
  for (const CallNodeId id : tree.nodes.ids()) {
    const CallNode& node = tree.nodes[id];
    if (node.total.value == 0) continue;
    const std::string_view name = profile[profile[profile[node.frame].function].name];
    const size_t index = folded[index_of[node.caller.value]].callees.try_emplace(name, folded.size()).first->second;
    if (index == folded.size()) folded.emplace_back();
    folded[index].self += node.self.value;
    index_of[id.value] = index;
  }
  return folded;
}

void write_folded(const Profile& profile, const CallTree& tree, const TextOutput& output) {
  struct Visit {
    std::string_view name;
    size_t node;
    size_t prefix_length;
  };
  const std::vector<FoldedNode> folded = fold(profile, tree);
  std::string line;
  std::vector<Visit> pending;
  const auto visit_callees = [&](size_t node) {
    for (const auto& [name, callee] : std::views::reverse(folded[node].callees)) {
      pending.push_back({name, callee, line.size()});
    }
  };
  visit_callees(0);
  while (!pending.empty()) {
    const Visit visit = pending.back();
    pending.pop_back();
    line.resize(visit.prefix_length);
    // The format has no escapes, and Rust's array types hold its separator.
    std::ranges::replace_copy(printable(visit.name), std::back_inserter(line), ';', ':');
    if (folded[visit.node].self > 0) output(line + " " + std::to_string(folded[visit.node].self) + "\n");
    line += ';';
    visit_callees(visit.node);
  }
}

}  // namespace

const Format kFoldedFormat{.name = "folded", .sniff = sniff_folded, .write = write_folded};

}  // namespace tarry
