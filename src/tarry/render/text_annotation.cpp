#include <algorithm>
#include <set>

#include <fmt/core.h>

#include <tarry/analysis/query.h>
#include <tarry/base/text.h>
#include <tarry/render/text_annotation.h>
#include <tarry/render/text_rankings.h>
#include <tarry/render/text_table.h>

namespace tarry {
namespace {

using Cells = std::vector<TextTable::Cell>;

/// The load that feeds an instruction is pointed out from this share on.
constexpr double kHotInstruction = 0.05;

std::string without_tabs(std::string_view text) {
  std::string expanded;
  for (const char c : text) expanded += c == '\t' ? std::string(4 - expanded.size() % 4, ' ') : std::string(1, c);
  return expanded;
}

class AnnotationText {
 public:
  AnnotationText(const Profile& profile, const Annotation& annotation, const AnnotationLayout& layout,
                 const Terminal& terminal)
      : profile_(profile), annotation_(annotation), layout_(layout), terminal_(terminal) {}

  std::string instructions() {
    std::vector<const AnnotatedInstruction*> all;
    for (const AnnotatedBlock& block : annotation_.blocks) {
      for (const AnnotatedInstruction& entry : block.instructions) all.push_back(&entry);
    }
    const std::set<const AnnotatedInstruction*> hot = heaviest(all);
    std::string text;
    for (const AnnotatedBlock& block : annotation_.blocks) {
      std::vector<bool> shown(block.instructions.size(), layout_.show_zero);
      for (size_t index = 0; index < shown.size(); ++index) {
        if (!hot.contains(&block.instructions[index])) continue;
        const size_t first = index - std::min(index, layout_.context);
        const size_t count = std::min(shown.size() - index - 1, layout_.context) + index + 1 - first;
        std::fill_n(shown.begin() + static_cast<ptrdiff_t>(first), count, true);
      }
      if (std::ranges::find(shown, true) != shown.end()) text += "\n" + block_text(block, shown);
    }
    return text;
  }

  std::string source() {
    std::vector<const AnnotatedLine*> all;
    all.reserve(annotation_.lines.size());
    for (const AnnotatedLine& line : annotation_.lines) all.push_back(&line);
    const std::set<const AnnotatedLine*> hot = heaviest(all);
    std::map<StringId, std::map<uint32_t, const AnnotatedLine*>> by_file;
    std::vector<StringId> files;
    for (const AnnotatedLine* line : all) {
      const Frame& frame = profile_[line->frame];
      by_file[frame.file][frame.line] = line;
      if (hot.contains(line) && std::ranges::find(files, frame.file) == files.end()) files.push_back(frame.file);
    }
    std::ranges::stable_partition(files, [&](StringId file) { return profile_[file] == annotation_.function.file; });
    std::string text;
    for (const StringId file : files) {
      text += "\n" + terminal_.line(profile_[file], Style::Bold) + file_text(file, by_file[file], hot);
    }
    return text;
  }

  size_t lighter_count() const { return lighter_count_; }

 private:
  template <class Entry>
  std::set<const Entry*> heaviest(std::vector<const Entry*> entries) {
    std::erase_if(entries, [](const Entry* entry) { return entry->total.is_zero(); });
    // Both shares count, so that heavy calls do not crowd out the function's own hot places.
    std::ranges::stable_sort(entries, std::greater(), [&](const Entry* entry) {
      return share(entry->total.value, whole()) + share(entry->self.value, annotation_.own.value);
    });
    if (layout_.top != kAllRows && !layout_.show_zero && entries.size() > layout_.top) {
      lighter_count_ = entries.size() - layout_.top;
      entries.resize(layout_.top);
    }
    return {entries.begin(), entries.end()};
  }

  uint64_t whole() const { return annotation_.function.total.value; }

  static TextTable table_with(std::vector<TextTable::Column> columns) {
    columns.insert(columns.begin(), {{"self", TextTable::Number}, {"total", TextTable::Number}, {""}});
    return TextTable(std::move(columns));
  }

  Cells with_heat(const Weight& self, const Weight& total, Cells cells) const {
    cells.insert(cells.begin(), {{self.is_zero() ? "" : format_share(self.value, whole())},
                                 {total.value == self.value ? "" : format_share(total.value, whole())},
                                 {heat_bar(self.value, total.value, whole()), heat_style(total.value, whole())}});
    return cells;
  }

  std::string position_of(FrameId frame) const {
    return format_position(profile_[profile_[frame].file], profile_[frame].line);
  }
  std::string_view name_of(FrameId frame) const { return profile_[profile_[profile_[frame].function].name]; }

  /// "burn common.h:21 ← half split.cpp:9"
  std::string inline_chain(FrameId frame) const {
    if (!profile_[frame].inlined_into) return position_of(frame);
    std::string chain;
    for (; frame; frame = profile_[frame].inlined_into) {
      chain += fmt::format("{}{} {}", chain.empty() ? "" : " ← ", last_part(frame), position_of(frame));
    }
    return chain;
  }

  std::string last_part(FrameId frame) const {
    const std::string bare = bare_name(name_of(frame));
    const size_t colons = bare.rfind("::");
    return colons == std::string::npos ? bare : bare.substr(colons + 2);
  }

  void add_source_heading(TextTable& table, FrameId frame, FrameId previous) const {
    const std::string_view text = trim(annotation_.source_text(profile_[frame].file, profile_[frame].line));
    const std::string position = profile_[frame].file ? position_of(frame) : "(no line)";
    table.add(with_heat({}, {}, {{text.empty() ? position : position + "  " + without_tabs(text), Style::Bold}}));
    const bool continues_call = profile_[previous].function == profile_[frame].function &&
                                profile_[previous].inlined_into == profile_[frame].inlined_into;
    for (; !continues_call && profile_[frame].inlined_into; frame = profile_[frame].inlined_into) {
      const FrameId caller = profile_[frame].inlined_into;
      const std::string note =
          fmt::format("  {} is inlined into {} at {}", last_part(frame), last_part(caller), position_of(caller));
      table.add(with_heat({}, {}, {{note, Style::Faint}}));
    }
  }

  static std::string instruction_text(const AnnotatedInstruction& entry) {
    const Instruction& instruction = entry.instruction;
    if (!entry.target_name.empty()) return fmt::format("{} <{}>", instruction.text, entry.target_name);
    if (!instruction.target) return instruction.text;
    return instruction.text + (*instruction.target <= instruction.range.start ? " ↑" : " ↓");
  }

  std::string block_text(const AnnotatedBlock& block, const std::vector<bool>& shown) const {
    const bool is_interleaved = layout_.mode == AnnotateMode::Interleaved;
    std::set<FileAddress> jump_targets;
    for (const AnnotatedInstruction& entry : block.instructions) {
      if (entry.instruction.target) jump_targets.insert(*entry.instruction.target);
    }
    TextTable table = table_with({{"  address"}, {"instruction", TextTable::Text}, {"source", TextTable::Name}});
    const AnnotatedInstruction* previous = nullptr;
    for (size_t index = 0; index < shown.size(); ++index) {
      const AnnotatedInstruction& entry = block.instructions[index];
      const FileAddress address = entry.instruction.range.start;
      if (!shown[index]) continue;
      const bool follows = previous != nullptr && previous->instruction.range.end() == address;
      const bool has_new_source = !follows || previous->frame != entry.frame;
      if (previous != nullptr && !follows) table.add(with_heat({}, {}, {{"  ⋮", Style::Faint}}));
      if (is_interleaved && has_new_source)
        add_source_heading(table, entry.frame, follows ? previous->frame : FrameId());
      table.add(
          with_heat(entry.self, entry.total,
                    {{fmt::format("{} {:#x}", jump_targets.contains(address) ? "›" : " ", address.value), Style::Faint},
                     {instruction_text(entry)},
                     {!is_interleaved && has_new_source ? inline_chain(entry.frame) : "", Style::Faint}}));
      if (entry.instruction.fed_by && share(entry.self.value, whole()) >= kHotInstruction) {
        const std::string note = fmt::format("└ uses the load at {:#x}", entry.instruction.fed_by->value);
        table.add(with_heat({}, {}, {{}, {note, Style::Cool}}));
      }
      previous = &entry;
    }
    const std::string_view host = profile_[profile_[block.host].name];
    const bool needs_title = annotation_.blocks.size() > 1 || host != annotation_.function.name;
    const std::string title =
        fmt::format("{} in {}, {}", format_share(block.total.value, whole()), host, profile_.module_name(block.module));
    return (needs_title ? terminal_.line(title, Style::Bold) : "") + table.render(terminal_);
  }

  std::string file_text(StringId file, const std::map<uint32_t, const AnnotatedLine*>& weighed,
                        const std::set<const AnnotatedLine*>& hot) const {
    const size_t length = annotation_.files.at(file).text.size();
    std::set<uint32_t> shown;
    for (const auto& [number, line] : weighed) {
      if (!hot.contains(line)) continue;
      shown.insert(number);
      const uint32_t definition = profile_[profile_[line->frame].function].line;
      const bool from_top = layout_.show_zero && definition != 0 && definition <= number;
      size_t first = number - std::min<size_t>(number - 1, layout_.context);
      if (from_top) first = std::min<size_t>(first, definition);
      for (size_t near = first; near <= std::min(length, number + std::min(length, layout_.context)); ++near)
        shown.insert(near);
    }
    TextTable table = table_with({{"line", TextTable::Number}, {"", TextTable::Text}});
    for (const uint32_t number : shown) {
      if (number != *shown.begin() && !shown.contains(number - 1))
        table.add(with_heat({}, {}, {{"⋮", Style::Faint}, {}}));
      const auto found = weighed.find(number);
      const AnnotatedLine line = found != weighed.end() ? *found->second : AnnotatedLine();
      const std::string text = number <= length ? without_tabs(annotation_.source_text(file, number))
                                                : fmt::format("(in {})", name_of(line.frame));
      table.add(with_heat(line.self, line.total, {{std::to_string(number), Style::Faint}, {text}}));
    }
    return table.render(terminal_);
  }

  const Profile& profile_;
  const Annotation& annotation_;
  const AnnotationLayout& layout_;
  const Terminal& terminal_;
  size_t lighter_count_ = 0;
};

}  // namespace

std::string render_annotation(const Profile& profile, const Annotation& annotation, const CallTree& tree,
                              const AnnotationLayout& layout, const Terminal& terminal) {
  const Row& function = annotation.function;
  std::string text = render_function_title(function, terminal);
  text += terminal.line(fmt::format(
      "{} with callees ({} of the profile), {} {}", format_amount(function.total.value, tree.metric),
      format_share(function.total.value, tree.total().value), format_amount(annotation.own.value, tree.metric),
      annotation.shows_kernel_entries ? "entered from the code below" : "in its own instructions"));
  AnnotationText body(profile, annotation, layout, terminal);
  const bool wants_source = layout.mode == AnnotateMode::Source && !annotation.lines.empty();
  text += wants_source || annotation.blocks.empty() ? body.source() : body.instructions();
  if (body.lighter_count() > 0) {
    text +=
        terminal.line(fmt::format("… {} lighter places (--top 0 shows all that have samples, --show-zero everything)",
                                  format_count(body.lighter_count())),
                      Style::Faint);
  }
  return text;
}

}  // namespace tarry
