#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include <tarry/base/error.h>
#include <tarry/base/integer_map.h>
#include <tarry/base/text.h>
#include <tarry/model/profile.h>

namespace tarry {
namespace {

constexpr size_t kMaxDiagnostics = 200;

using AddressKey = std::pair<ModuleId, FileAddress>;

struct RowHash {
  size_t operator()(const Module& row) const { return mix(pack(row.path.value, row.build_id.value)); }
  size_t operator()(const Function& row) const {
    return mix(pack(row.name.value, row.module.value), pack(row.file.value, row.line));
  }
  size_t operator()(const Frame& row) const {
    return mix(pack(row.function.value, row.inlined_into.value), pack(row.file.value, row.line));
  }
  size_t operator()(const AddressKey& key) const { return mix(key.first.value, key.second.value); }
};

template <class Index, class Key, class Row>
Id<Row> find_or_add(Index& index, const Key& key, Table<Row>& table, const Row& row) {
  if (const auto found = index.find(key); found != index.end()) return found->second;
  const Id<Row> id = table.add(row);
  index.emplace(key, id);
  return id;
}

}  // namespace

void fail_table_full() {
  fail(fmt::format("the profile has more than {} distinct stacks, names or threads, which is tarry's limit",
                   format_count(kMaxTableRows)));
}

struct Profile::Indexes {
  std::deque<std::string> text;
  tsl::robin_map<std::string_view, StringId> strings;
  tsl::robin_map<Module, ModuleId, RowHash> modules;
  tsl::robin_map<Function, FunctionId, RowHash> functions;
  tsl::robin_map<Frame, FrameId, RowHash> frames;
  tsl::robin_map<AddressKey, LocationId, RowHash> locations_by_address;
  IntegerMap<LocationId> locations_by_frame;
  IntegerMap<StackId> stacks;
};

Profile::Profile() : indexes_(std::make_unique<Indexes>()) {}
Profile::Profile(Profile&&) noexcept = default;
Profile& Profile::operator=(Profile&&) noexcept = default;
Profile::~Profile() = default;

StringId Profile::intern(std::string_view text) {
  if (text.empty()) return {};
  if (const auto found = indexes_->strings.find(text); found != indexes_->strings.end()) return found->second;
  const std::string_view kept = indexes_->text.emplace_back(text);
  return find_or_add(indexes_->strings, kept, strings_, kept);
}

ModuleId Profile::intern(const Module& module) { return find_or_add(indexes_->modules, module, modules_, module); }

FunctionId Profile::intern(const Function& function) {
  return find_or_add(indexes_->functions, function, functions_, function);
}

FrameId Profile::intern(const Frame& frame) { return find_or_add(indexes_->frames, frame, frames_, frame); }

StackId Profile::intern(const Stack& stack) {
  return find_or_add(indexes_->stacks, pack(stack.caller.value, stack.location.value), stacks_, stack);
}

LocationId Profile::location_at(ModuleId module, FileAddress address) {
  return find_or_add(indexes_->locations_by_address, AddressKey{module, address}, locations_,
                     Location{module, address, {}});
}

LocationId Profile::location_of(FrameId frame) {
  const ModuleId module = functions_[frames_[frame].function].module;
  return find_or_add(indexes_->locations_by_frame, uint64_t{frame.value}, locations_,
                     Location{module, std::nullopt, frame});
}

LocationId Profile::marker_location(std::string_view name, ModuleId module) {
  const Function function{.name = intern(name), .module = module, .kind = FunctionKind::Marker};
  return location_of(intern(Frame{.function = intern(function)}));
}

size_t Profile::intern(const Metric& metric) {
  const size_t index = std::ranges::find(metrics_, metric.name, &Metric::name) - metrics_.begin();
  if (index == kMaxMetrics) fail(fmt::format("the profile has more than {} metrics, which is tarry's limit", index));
  if (index == metrics_.size()) metrics_.push_back(metric);
  return index;
}

void Profile::report(Diagnostic diagnostic) {
  if (diagnostics_.size() < kMaxDiagnostics && std::ranges::find(diagnostics_, diagnostic) == diagnostics_.end()) {
    diagnostics_.push_back(std::move(diagnostic));
  }
}

std::string_view Profile::module_name(ModuleId module) const { return base_name(strings_[modules_[module].path]); }

FrameId Profile::outermost(FrameId frame) const {
  while (frames_[frame].inlined_into) frame = frames_[frame].inlined_into;
  return frame;
}

}  // namespace tarry
