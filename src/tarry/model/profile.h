#pragma once

#include <memory>
#include <string_view>

#include <tarry/base/source_frame.h>
#include <tarry/model/calls.h>
#include <tarry/model/diagnostic.h>
#include <tarry/model/experiments.h>
#include <tarry/model/heap_history.h>
#include <tarry/model/outline.h>
#include <tarry/model/rows.h>
#include <tarry/model/run.h>
#include <tarry/model/table.h>

namespace tarry {

/// Names of the frames that are not code.
namespace marker {
constexpr std::string_view kTruncated = "[truncated]";
constexpr std::string_view kKernel = "[kernel]";
constexpr std::string_view kSignalFrame = "[signal frame]";
constexpr std::string_view kUnknown = "[unknown]";
constexpr std::string_view kNoStack = "[no stack]";
constexpr std::string_view kTooShort = "[too short to sample]";
constexpr std::string_view kMissedByTick = "[missed by the tick]";
constexpr std::string_view kNotSampled = "[not sampled]";
constexpr std::string_view kStartAndExit = "[process start and exit]";
constexpr std::string_view kRunnable = "[waiting for a CPU]";
/// Followed by what the thread waits for, and a bracket.
constexpr std::string_view kBlockedPrefix = "[blocked: ";
}  // namespace marker

constexpr size_t kMaxMetrics = 256;

/// How much a name tells.
enum class NameDetail : uint8_t { Nothing, RangeOnly, Symbol, WithLine };

/// Everything about a recording except its samples, which pass through a `SampleSink` and refer to these tables.
/// `intern` returns the id of an equal row if there is one.
class Profile {
 public:
  Profile();
  Profile(Profile&& other) noexcept;
  Profile& operator=(Profile&& other) noexcept;
  ~Profile();

  StringId intern(std::string_view text);
  ModuleId intern(const Module& module);
  FunctionId intern(const Function& function);
  FrameId intern(const Frame& frame);
  StackId intern(const Stack& stack);
  /// The innermost frame of `chain`, or none if it is empty.
  FrameId intern(ModuleId module, const InlineChain& chain);

  /// Without a module the address is a run-time one.
  LocationId location_at(ModuleId module, FileAddress address);
  /// A location that has only a name.
  LocationId location_of(FrameId frame);
  LocationId marker_location(std::string_view name, ModuleId module = {});
  StackId add_marker(StackId caller, std::string_view name, ModuleId module = {}) {
    return intern(Stack{caller, marker_location(name, module)});
  }
  void name_location(LocationId location, FrameId frame) { locations_[location].frame = frame; }
  /// For a format that does not say. Only once reading is done, since it changes what the module equals.
  void set_architecture(ModuleId module, Architecture architecture) { modules_[module].architecture = architecture; }

  /// The index of the metric with this name, which is added if it is new.
  size_t intern(const Metric& metric);

  /// Adds `diagnostic` unless it is already there.
  void report(Diagnostic diagnostic);

  /// Text stays where it is for the life of the profile.
  std::string_view operator[](StringId id) const { return strings_[id]; }
  const Module& operator[](ModuleId id) const { return modules_[id]; }
  const Function& operator[](FunctionId id) const { return functions_[id]; }
  const Frame& operator[](FrameId id) const { return frames_[id]; }
  const Location& operator[](LocationId id) const { return locations_[id]; }
  const Stack& operator[](StackId id) const { return stacks_[id]; }

  const Table<std::string_view>& strings() const { return strings_; }
  const Table<Module>& modules() const { return modules_; }
  const Table<Function>& functions() const { return functions_; }
  const Table<Frame>& frames() const { return frames_; }
  const Table<Location>& locations() const { return locations_; }
  const Table<Stack>& stacks() const { return stacks_; }
  const std::vector<Metric>& metrics() const { return metrics_; }
  const Diagnostics& diagnostics() const { return diagnostics_; }

  /// The module's file name, without its folder.
  std::string_view module_name(ModuleId module) const;
  /// The end of an inline chain: the function that has a symbol.
  FrameId outermost(FrameId frame) const;
  NameDetail detail_of(FrameId frame) const;
  /// The innermost function of the stack's last frame.
  const Function& leaf_of(StackId stack) const {
    return functions_[frames_[locations_[stacks_[stack].location].frame].function];
  }
  /// That function's name.
  std::string_view function_name(LocationId location) const {
    return strings_[functions_[frames_[outermost(locations_[location].frame)].function].name];
  }

  Run run;
  RunStatus status;
  Outline outline;
  HeapHistory heap;
  Experiments experiments;
  Trace trace;
  Table<Process> processes;
  Table<Thread> threads;
  Table<Mapping> mappings;
  std::vector<CodeBlock> code;

 private:
  struct Indexes;

  std::unique_ptr<Indexes> indexes_;
  Table<std::string_view> strings_;
  Table<Module> modules_;
  Table<Function> functions_;
  Table<Frame> frames_;
  Table<Location> locations_;
  Table<Stack> stacks_;
  std::vector<Metric> metrics_;
  Diagnostics diagnostics_;
};

}  // namespace tarry
