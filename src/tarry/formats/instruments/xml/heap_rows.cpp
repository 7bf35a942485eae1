#include <fmt/core.h>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/binary/demangle.h>
#include <tarry/formats/instruments/xml/heap_rows.h>

namespace tarry::instruments {
namespace {

uint64_t required_number(const XmlAttributes& attributes, std::string_view name) {
  const std::optional<uint64_t> number = parse_unsigned(attributes[name]);
  if (!number) fail(fmt::format("a row's {} is {}, not a number", name, shell_quote(attributes[name])));
  return *number;
}

uint32_t required_count(const XmlAttributes& attributes, std::string_view name) {
  return static_cast<uint32_t>(std::min<uint64_t>(required_number(attributes, name), UINT32_MAX));
}

/// "MM:SS.mmm.uuu", perhaps after hours.
Nanoseconds parse_timestamp(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '.');
  uint64_t seconds = 0;
  for (const std::string_view part : split(parts[0], ':')) seconds = 60 * seconds + parse_unsigned(part).value_or(0);
  const auto fraction = [&](size_t index) {
    return index < parts.size() ? parse_unsigned(parts[index]).value_or(0) : 0;
  };
  return seconds * kSecond + fraction(1) * kMillisecond + fraction(2) * kMicrosecond;
}

}  // namespace

bool HeapRows::begin_row(const XmlAttributes& attributes) {
  blocks_.clear();
  const bool is_leak = !attributes["leaked-object"].empty();
  const bool is_statistic = !attributes["persistent-bytes"].empty();
  if (!is_leak && !is_statistic && attributes["live"].empty()) return false;
  const char* view = is_leak ? "Leaks" : (is_statistic ? "Statistics" : "Allocations List");
  if (!heap_) {
    heap_.emplace(profile_, sink_, is_leak ? HeapSamples::LeakedBlocks : HeapSamples::AllBlocks);
    view_ = view;
  }
  if (view_ != view) {
    profile_.report(
        {"skipped-table", Severity::Note,
         fmt::format("The export also holds {}, which is left out beside {}. Export it by itself.", view, view_)});
  } else if (is_leak) {
    const StackId stack = stack_of_one(attributes["responsible-frame"], attributes["responsible-library"]);
    blocks_.push_back(
        {{.stack = stack, .count = required_count(attributes, "count")}, required_number(attributes, "size"), true});
  } else if (!is_statistic) {
    const Sample sample{.time = parse_timestamp(attributes["timestamp"]),
                        .thread = tasks_.thread(0, parse_unsigned(attributes["thread-id"]).value_or(0)),
                        .stack = stack_of_one(attributes["responsible-caller"], attributes["responsible-library"])};
    blocks_.push_back({sample, required_number(attributes, "size"), attributes["live"] == "true"});
  } else if (!attributes["category"].starts_with("All ")) {  // Those rows sum the others.
    const StackId stack = stack_of_one(attributes["category"], "");
    blocks_.push_back({{.stack = stack, .count = required_count(attributes, "count-persistent")},
                       required_number(attributes, "persistent-bytes"),
                       true});
    blocks_.push_back({{.stack = stack, .count = required_count(attributes, "count-transient")},
                       required_number(attributes, "transient-bytes")});
  }
  return true;
}

void HeapRows::end_row(StackId stack) {
  for (HeapSamples::Blocks& blocks : blocks_) {
    if (stack) blocks.sample.stack = stack;
    if (heap_) heap_->add(blocks);
  }
}

void HeapRows::finish() {
  if (heap_) heap_->finish();
}

StackId HeapRows::stack_of_one(std::string_view name, std::string_view library) {
  if (name.empty() || name == "<Call stack limit reached>") return {};
  const ModuleId module = library.empty() ? ModuleId() : profile_.intern(Module{profile_.intern(library)});
  const FrameId frame = profile_.intern(module, {frame_named(name)});
  return profile_.intern(Stack{{}, profile_.location_of(frame)});
}

}  // namespace tarry::instruments
