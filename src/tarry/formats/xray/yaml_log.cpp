#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/formats/json_text.h>
#include <tarry/formats/xray/log.h>
#include <tarry/formats/xray/xray.h>
#include <tarry/formats/xray/yaml_records.h>

namespace tarry {
namespace {

/// As in JSON, but YAML forbids surrogate pairs.
std::string yaml_text(std::string_view text) {
  std::string quoted = json_text(text);
  for (size_t at = 0; (at = quoted.find('\\', at)) != std::string::npos; at += 2) {
    const auto unit = [&](size_t offset) { return std::stoul(quoted.substr(at + offset, 4), nullptr, 16); };
    if (quoted[at + 1] == 'u' && unit(2) >> 10U == 0x36)
      quoted.replace(at, 12, fmt::format("\\U{:08x}", 0x10000 + (unit(2) % 0x400 << 10U) + unit(8) % 0x400));
  }
  return quoted;
}

/// In the order of `XrayKind`, and then the two kinds of custom event.
constexpr std::array<std::string_view, 6> kYamlKinds{"function-enter",     "function-exit", "function-tail-exit",
                                                     "function-enter-arg", "custom-event",  "typed-event"};
constexpr size_t kFirstCustomKind = 4;

struct YamlEvent {
  uint64_t time = 0;
  uint32_t pid = 0;
  uint32_t tid = 0;
  uint32_t function = 0;
  size_t kind = 0;
  /// The argument, or the type of a typed event.
  std::optional<uint64_t> value;
};

void read_yaml_log(Input& input, const ReadOptions& options, Profile& profile, SampleSink& sink) {
  uint64_t ticks_per_second = 0;
  std::deque<YamlEvent> events;
  std::deque<std::string> payloads;
  std::map<uint32_t, std::string> names;
  const std::string damage = for_each_yaml_record(input.stream(), [&](const YamlRecord& record) {
    if (record.contains("cycle-frequency")) ticks_per_second = yaml_number(record, "cycle-frequency");
    if (!record.contains("kind") || !record.contains("tsc")) return;
    const auto number = [&](std::string_view key) { return static_cast<uint32_t>(yaml_number(record, key)); };
    YamlEvent event{yaml_number(record, "tsc"), number("process"), number("thread"), number("func-id"),
                    static_cast<size_t>(std::ranges::find(kYamlKinds, record.at("kind")) - kYamlKinds.begin())};
    if (event.kind == kYamlKinds.size()) fail("its kind is unknown");
    if (event.kind > kFirstCustomKind || record.contains("args"))
      event.value = yaml_number(record, event.kind > kFirstCustomKind ? "type" : "args");
    if (event.kind >= kFirstCustomKind) payloads.push_back(record.contains("data") ? record.at("data") : "");
    if (record.contains("function") && !parse_unsigned(record.at("function")))
      names.try_emplace(event.function, record.at("function"));
    events.push_back(event);
  });

  if (events.empty() && !damage.empty()) fail(damage);

  XrayLog log(options, profile, sink, ticks_per_second);
  for (const auto& [id, name] : names) {
    if (!name.empty()) log.functions().suggest_name(id, name);
  }
  if (!events.empty()) log.set_start(std::ranges::min(events, {}, &YamlEvent::time).time);
  auto payload = payloads.begin();
  for (const YamlEvent& event : events) {
    log.turn_to(event.pid, event.tid);
    if (event.kind >= kFirstCustomKind) {
      log.add_custom(event.time, event.value.value_or(0), *payload++);
    } else {
      log.add(static_cast<XrayKind>(event.kind), event.function, event.time);
      if (event.value) log.set_argument(*event.value);
    }
  }
  log.finish(damage);
}

/// It writes version 1, the only one that llvm-xray loads.
class YamlWriter final : public EventSink {
 public:
  explicit YamlWriter(Export job) : profile_(job.profile), output_(std::move(job.output)) {
    output_(
        fmt::format("---\nheader:\n  version: 1\n  type: 0\n  constant-tsc: true\n  nonstop-tsc: true\n  "
                    "cycle-frequency: {}\nrecords:\n",
                    profile_.trace.ticks_per_second));
  }

  void on_events(ThreadId id, std::span<const CallEvent> events) override {
    const Thread& thread = profile_.threads[id];
    for (const CallEvent& event : events) {
      const bool is_custom = event.kind == CallEventKind::Custom;
      const CallEventKind plain = event.kind == CallEventKind::JumpOut ? CallEventKind::TailExit : event.kind;
      if (plain > CallEventKind::EnterWithArgument && !is_custom) continue;
      const size_t kind = is_custom ? kFirstCustomKind + (event.value != 0 ? 1 : 0) : static_cast<size_t>(plain);
      std::string rest = is_custom ? "data: " + yaml_text(event.data)
                                   : "function: " + yaml_text(profile_.function_name(event.function));
      if (event.kind == CallEventKind::EnterWithArgument) rest += fmt::format(", args: [ {} ]", event.value);
      output_(fmt::format("  - {{ type: {}, func-id: {}, cpu: 0, thread: {}, process: {}, kind: {}, tsc: {}, {} }}\n",
                          is_custom ? event.value % 65536 : 0, profile_.trace.id_of(event.function), thread.tid,
                          profile_.processes[thread.process].pid, kYamlKinds[kind], event.time + 1, rest));
    }
  }

  void finish() override { output_("...\n"); }

 private:
  const Profile& profile_;
  TextOutput output_;
};

}  // namespace

const Format kXrayYamlFormat{.name = "xray-yaml",
                             .sniff =
                                 [](const Input& input) {
                                   return contains(input.head(), "header:") &&
                                          contains(input.head(), "cycle-frequency:") &&
                                          contains(input.head(), "records:") && !contains(input.head(), {"\0", 1});
                                 },
                             .read = read_yaml_log,
                             .write_events = make_writer<YamlWriter>,
                             .needs_single_calls = true};

}  // namespace tarry
