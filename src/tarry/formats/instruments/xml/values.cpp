#include <algorithm>
#include <bit>
#include <charconv>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/formats/instruments/xml/values.h>

namespace tarry::instruments {

enum class Values::Tag : uint8_t {
  Scalar,
  Sentinel,
  Weight,
  Numbers,
  Core,
  Thread,
  Process,
  Backtrace,
  RawStack,
  Frame,
  Binary,
  Source,
  ProgramCounter,
  Register,
};

namespace {

constexpr uint64_t kLargestIdGap = 1U << 16U;
/// Where the linker puts a 64-bit executable unless it is told otherwise.
constexpr FileAddress kUsualLinkAddress{uint64_t{1} << 32U};

const Value* first_of(std::span<const Value> values, Value::Kind kind) {
  const auto found = std::ranges::find(values, kind, &Value::kind);
  return found != values.end() ? &*found : nullptr;
}

uint64_t payload_of(std::span<const Value> values, Value::Kind kind) {
  const Value* value = first_of(values, kind);
  return value != nullptr ? value->payload : 0;
}

uint64_t number_in(std::string_view text) {
  const std::optional<uint64_t> number = parse_unsigned(trim(text));
  if (!number) fail(shell_quote(text.substr(0, 40)) + " stands where a number should");
  return *number;
}

}  // namespace

Values::Tag Values::tag_of(std::string_view name) {
  constexpr std::pair<std::string_view, Tag> kTags[] = {{"sentinel", Tag::Sentinel},
                                                        {"weight", Tag::Weight},
                                                        {"text-addresses", Tag::Numbers},
                                                        {"pmc-events", Tag::Numbers},
                                                        {"core", Tag::Core},
                                                        {"thread", Tag::Thread},
                                                        {"process", Tag::Process},
                                                        {"backtrace", Tag::Backtrace},
                                                        {"tagged-backtrace", Tag::Backtrace},
                                                        {"kperf-bt", Tag::RawStack},
                                                        {"frame", Tag::Frame},
                                                        {"binary", Tag::Binary},
                                                        {"source", Tag::Source},
                                                        {"text-address", Tag::ProgramCounter},
                                                        {"register-content", Tag::Register}};
  const auto [entry, is_new] = tags_.try_emplace(reinterpret_cast<uintptr_t>(name.data()), Tag::Scalar);
  if (is_new) {
    const auto found = std::ranges::find(kTags, name, &std::pair<std::string_view, Tag>::first);
    if (found != std::end(kTags)) entry.value() = found->second;
  }
  return entry->second;
}

void Values::begin_row() { children_.clear(); }

void Values::open(std::string_view name, const XmlAttributes& attributes) {
  if (depth_ == open_.size()) open_.emplace_back();
  Element& element = open_[depth_++];
  element.first_child = children_.size();
  element.id.reset();
  element.known.reset();
  if (const std::string_view reference = attributes["ref"]; !reference.empty()) {
    // A stack refers to dozens of frames. Looking them up together lets their cache misses overlap.
    const uint64_t id = number_in(reference);
    if (id < by_id_.size()) __builtin_prefetch(&by_id_[id]);
    element.known = depth_ > 1 ? Value{Value::Reference, id} : look_up(id);
    return;
  }
  element.tag = tag_of(name);
  element.id = parse_unsigned(attributes["id"]);
  switch (element.tag) {
    case Tag::Core:
    case Tag::Thread:
    case Tag::Process:
    case Tag::Backtrace:
      element.label = attributes["fmt"];
      break;
    case Tag::Frame:
      element.label = attributes["name"];
      element.number = parse_unsigned(attributes["addr"]).value_or(0);
      break;
    case Tag::Source:
      element.number = parse_unsigned(attributes["line"]).value_or(0);
      break;
    case Tag::Binary:
      element.known = make_binary(attributes);
      break;
    default:
      break;
  }
}

void Values::close(std::string_view text) {
  const Element& element = open_[--depth_];
  for (Value& child : std::span(children_).subspan(element.first_child)) {
    if (child.kind == Value::Reference) note_owner(child = look_up(child.payload));
  }
  const Value value =
      element.known ? *element.known : make_value(element, std::span(children_).subspan(element.first_child), text);
  if (element.id) remember(*element.id, value);
  children_.resize(element.first_child);
  children_.push_back(value);
  note_owner(value);
}

/// The thread and process come before the stack, whose addresses are theirs.
void Values::note_owner(const Value& value) {
  if (value.kind == Value::Process) viewpoint_.pid = value.payload;
  if (value.kind == Value::Thread) viewpoint_.pid = tasks_.pid_of({static_cast<uint32_t>(value.payload)});
}

Value Values::look_up(uint64_t id) const {
  if (id < by_id_.size() && by_id_[id].kind != Value::Absent) return by_id_[id];
  const auto found = by_distant_id_.find(id);
  if (found == by_distant_id_.end())
    fail("it refers to value " + std::to_string(id) + ", which no earlier row defines");
  return found->second;
}

void Values::remember(uint64_t id, const Value& value) {
  const bool is_near = id < by_id_.size() + kLargestIdGap && id < kLargestIdGap + 4 * ++remembered_;
  if (is_near && id >= by_id_.size()) by_id_.resize(id + 1);
  if (id < by_id_.size()) by_id_[id] = value;
  if (id >= by_id_.size() || value.kind == Value::Absent) by_distant_id_[id] = value;
}

Value Values::make_value(const Element& element, std::span<const Value> children, std::string_view text) {
  switch (element.tag) {
    case Tag::Sentinel:
      return {};
    case Tag::Weight:
      return {Value::Time, number_in(text)};
    case Tag::Numbers:
      return make_numbers(text);
    case Tag::Core:
      note_core_kind(number_in(text), element.label);
      return {Value::Number, number_in(text)};
    case Tag::Thread:
      return make_thread(element, children);
    case Tag::Process: {
      const uint64_t pid = payload_of(children, Value::Number);
      tasks_.name_process(pid, std::string_view(element.label).substr(0, element.label.rfind(" (")));
      return {Value::Process, pid};
    }
    case Tag::Backtrace:
      return make_stack(element, children);
    case Tag::RawStack:
      return make_raw_stack(children);
    case Tag::Frame:
      return make_frame(element, children);
    case Tag::Source:
      return {Value::Source, pack(low_half(payload_of(children, Value::Text)), low_half(element.number))};
    case Tag::ProgramCounter:
      return {Value::ProgramCounter, number_in(text)};
    case Tag::Register:
      return {Value::Register, number_in(text)};
    default:
      return make_scalar(trim(text));
  }
}

Value Values::make_scalar(std::string_view text) {
  if (const std::optional<uint64_t> number = parse_unsigned(text)) return {Value::Number, *number};
  double real = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), real);
  if (error == std::errc() && end == text.data() + text.size()) return {Value::Real, std::bit_cast<uint64_t>(real)};
  return {Value::Text, profile_.intern(text).value};
}

Value Values::make_numbers(std::string_view text) {
  const size_t start = number_pool_.size();
  number_pool_.push_back(0);
  while (!(text = trim(text)).empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n"));
    number_pool_.push_back(number_in(word));
    text.remove_prefix(word.size());
  }
  number_pool_[start] = number_pool_.size() - start - 1;
  return {Value::Numbers, start};
}

Value Values::make_thread(const Element& element, std::span<const Value> children) {
  const uint64_t tid = payload_of(children, Value::Number);
  tasks_.name_thread(tid, element.label);
  return {Value::Thread, tasks_.thread(payload_of(children, Value::Process), tid).value};
}

Value Values::make_binary(const XmlAttributes& attributes) {
  Image image{std::string(attributes["path"].empty() ? attributes["name"] : attributes["path"]),
              normal_uuid(attributes["UUID"])};
  if (attributes["arch"].starts_with("arm64")) image.architecture = Architecture::Arm64;
  if (attributes["arch"].starts_with("x86_64")) image.architecture = Architecture::X64;
  if (const std::optional<uint64_t> start = parse_unsigned(attributes["load-addr"])) image.start = {*start};
  image.is_executable = viewpoint_.pid != 0 && attributes["name"] == tasks_.process_name(viewpoint_.pid);
  if (image.is_executable) {
    image.linked_at = kUsualLinkAddress;
    image.source = MappingSource::AssumedLinkAddress;
  }
  return {Value::Binary, images_.add(viewpoint_.pid, std::move(image))};
}

Value Values::make_frame(const Element& element, std::span<const Value> children) {
  const Value* binary = first_of(children, Value::Binary);
  const uint64_t source = payload_of(children, Value::Source);
  return {Value::Frame,
          frames_.add(element.number, element.label, binary != nullptr ? std::optional(binary->payload) : std::nullopt,
                      {high_half(source)}, low_half(source))};
}

Value Values::make_stack(const Element& element, std::span<const Value> children) {
  if (const Value* inner = first_of(children, Value::Stack)) return *inner;
  scratch_.clear();
  for (const Value& child : children) {
    if (child.kind == Value::Frame) scratch_.push_back(child.payload);
  }
  if (!scratch_.empty()) return {Value::Stack, frames_.stack_of_frames(viewpoint_, scratch_).value};
  for (const Value& child : children) {
    if (child.kind == Value::Numbers) std::ranges::copy(numbers(child), std::back_inserter(scratch_));
  }
  if (first_of(children, Value::Text) != nullptr) fail("its stacks have a layout that tarry does not know");
  return {Value::Stack, frames_.stack_of_addresses(viewpoint_, scratch_, element.label).value};
}

Value Values::make_raw_stack(std::span<const Value> children) {
  const Value* callers = first_of(children, Value::Numbers);
  const RawStack raw{payload_of(children, Value::ProgramCounter), numbers(callers != nullptr ? *callers : Value()),
                     payload_of(children, Value::Register)};
  return {Value::Stack, intern_raw_stack(profile_, images_, viewpoint_, raw).value};
}

/// The label is "CPU 4 (P Core)", "CPU 4 (SMT Core)" or "CPU 4 (Performance)".
void Values::note_core_kind(uint64_t core, std::string_view label) {
  const size_t open = label.find('(');
  if (open == std::string_view::npos) return;
  const std::string_view word = label.substr(open + 1, label.find_first_of(" )", open) - open - 1);
  profile_.outline.cpu_kinds[low_half(core)] = word == "Performance" || word == "Efficiency" ? word.substr(0, 1) : word;
}

std::span<const uint64_t> Values::numbers(const Value& value) const {
  if (value.kind != Value::Numbers) return {};
  return std::span(number_pool_).subspan(value.payload + 1, number_pool_[value.payload]);
}

double Values::real(const Value& value) const {
  if (value.kind == Value::Real) return std::bit_cast<double>(value.payload);
  return value.kind == Value::Number ? static_cast<double>(value.payload) : 0;
}

std::string_view Values::text(const Value& value) const {
  return value.kind == Value::Text ? profile_[StringId{low_half(value.payload)}] : std::string_view();
}

}  // namespace tarry::instruments
