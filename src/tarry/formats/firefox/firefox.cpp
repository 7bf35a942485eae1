// The profiler upgrades old versions of its format. In this one, each thread has tables of its own.

#include <algorithm>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/formats/firefox/firefox.h>

namespace tarry {
namespace {

using FirefoxJson = nlohmann::ordered_json;

constexpr std::string_view kFirefoxStart = R"({"meta":{"importedFrom":"tarry",)";

class ColumnTable {
 public:
  explicit ColumnTable(std::vector<const char*> names)
      : names_(std::move(names)), columns_(names_.size(), FirefoxJson::array()) {}

  size_t add(std::initializer_list<FirefoxJson> row) {
    for (size_t column = 0; column < names_.size(); ++column) columns_[column].push_back(row.begin()[column]);
    return columns_.front().size() - 1;
  }

  FirefoxJson take() {
    FirefoxJson table{{"length", columns_.front().size()}};
    for (size_t column = 0; column < names_.size(); ++column) table[names_[column]] = std::move(columns_[column]);
    return table;
  }

 private:
  std::vector<const char*> names_;
  std::vector<FirefoxJson> columns_;
};

class FirefoxThread {
 public:
  FirefoxThread(const Profile& profile, const CallTree& tree) : profile_(profile), tree_(tree) {}

  FirefoxJson describe(const Thread& thread, std::span<const TreeSample> taken) {
    const bool is_time = tree_.metric.unit == kUnitNanoseconds;
    ColumnTable rows({"stack", "time", "weight"});
    for (const TreeSample& sample : taken) {
      rows.add({stack(sample.node), share(sample.time, kMillisecond),
                is_time ? FirefoxJson(share(sample.weight.value, kMillisecond)) : FirefoxJson(sample.weight.value)});
    }
    FirefoxJson samples = rows.take();
    samples["weightType"] = is_time ? "tracing-ms" : (tree_.metric.unit == kUnitBytes ? "bytes" : "samples");
    const Process& process = profile_.processes[thread.process];
    return {{"name", thread.name ? profile_[thread.name] : "thread"},
            {"isMainThread", thread.tid == process.pid},
            {"processType", "default"},
            {"processName", profile_[process.name]},
            {"pid", std::to_string(process.pid)},
            {"tid", thread.tid},
            {"processStartupTime", 0},
            {"processShutdownTime", nullptr},
            {"registerTime", 0},
            {"unregisterTime", nullptr},
            {"pausedRanges", FirefoxJson::array()},
            {"samples", std::move(samples)},
            {"markers", ColumnTable({"category", "data", "endTime", "name", "phase", "startTime"}).take()},
            {"nativeSymbols", ColumnTable({"address", "functionSize", "libIndex", "name"}).take()},
            {"stackTable", stacks_.take()},
            {"frameTable", frames_.take()},
            {"funcTable", functions_.take()},
            {"resourceTable", resources_.take()},
            {"stringArray", strings_}};
  }

 private:
  template <class Key, class Add>
  static size_t row_for(std::map<Key, size_t>& rows, Key key, const Add& add) {
    const auto found = rows.find(key);
    return found != rows.end() ? found->second : rows[key] = add();
  }

  size_t text(std::string_view content) {
    return row_for(string_rows_, content, [&] {
      strings_.push_back(content);
      return strings_.size() - 1;
    });
  }

  size_t function(FunctionId id) {
    return row_for(function_rows_, id, [&] {
      const Function& row = profile_[id];
      const size_t resource = row_for(resource_rows_, row.module, [&] {
        return resources_.add({nullptr, text(profile_.module_name(row.module)), nullptr, 0});
      });
      return functions_.add({text(profile_[row.name]), false, false, resource,
                             row.file ? FirefoxJson(text(profile_[row.file])) : FirefoxJson(),
                             row.line != 0 ? FirefoxJson(row.line) : FirefoxJson(), nullptr});
    });
  }

  size_t frame(FrameId id) {
    return row_for(frame_rows_, id, [&] {
      const Frame& row = profile_[id];
      return frames_.add({-1, row.inlined_into ? 1 : 0, 0, 0, function(row.function), nullptr, nullptr, nullptr,
                          row.line != 0 ? FirefoxJson(row.line) : FirefoxJson(), nullptr});
    });
  }

  size_t stack(CallNodeId leaf) {
    std::vector<CallNodeId> missing;
    for (CallNodeId id = leaf; id && !stack_rows_.contains(id); id = tree_.nodes[id].caller) missing.push_back(id);
    for (const CallNodeId id : std::views::reverse(missing)) {
      const CallNode& node = tree_.nodes[id];
      stack_rows_[id] =
          stacks_.add({node.caller ? FirefoxJson(stack_rows_[node.caller]) : FirefoxJson(), frame(node.frame), 0, 0});
    }
    return stack_rows_[leaf];
  }

  const Profile& profile_;
  const CallTree& tree_;
  ColumnTable stacks_{{"prefix", "frame", "category", "subcategory"}};
  ColumnTable frames_{{"address", "inlineDepth", "category", "subcategory", "func", "nativeSymbol", "innerWindowID",
                       "implementation", "line", "column"}};
  ColumnTable functions_{{"name", "isJS", "relevantForJS", "resource", "fileName", "lineNumber", "columnNumber"}};
  ColumnTable resources_{{"lib", "name", "host", "type"}};
  std::vector<std::string_view> strings_;
  std::map<std::string_view, size_t> string_rows_;
  std::map<CallNodeId, size_t> stack_rows_;
  std::map<FrameId, size_t> frame_rows_;
  std::map<FunctionId, size_t> function_rows_;
  std::map<ModuleId, size_t> resource_rows_;
};

class FirefoxWriter final : public EventSink {
 public:
  explicit FirefoxWriter(Export job) : job_(std::move(job)) {}

  void on_sample(const TreeSample& sample) override {
    if (++count_ > kMostSamples) {
      fail("a browser cannot open more than " + format_count(kMostSamples, "sample") +
           ". Narrow it with --window-ms or --thread, or export --format speedscope.");
    }
    samples_[sample.thread].push_back(sample);
  }

  void finish() override {
    const Profile& profile = job_.profile;
    for (auto& [thread, taken] : samples_) std::ranges::stable_sort(taken, {}, &TreeSample::time);
    const FirefoxJson meta{
        {"importedFrom", "tarry"},
        {"version", 27},
        {"preprocessedProfileVersion", 47},
        {"product", profile.run.command.empty() ? "tarry" : base_name(profile.run.command.front())},
        {"interval", profile.run.requested_rate != 0 ? 1000.0 / profile.run.requested_rate : 1.0},
        {"startTime", share(profile.run.started, kMillisecond)},
        {"processType", 0},
        {"stackwalk", 1},
        {"symbolicated", true},
        {"usesOnlyOneStackType", true},
        {"sourceCodeIsNotOnSearchfox", true},
        {"markerSchema", FirefoxJson::array()},
        {"categories", FirefoxJson::array({{{"name", "Other"}, {"color", "grey"}, {"subcategories", {"Other"}}}})}};
    job_.output(R"({"meta":)" + dump(meta) + R"(,"libs":[],"threads":[)");
    const char* separator = "\n";
    for (auto& [thread, samples] : samples_) {
      std::ranges::stable_sort(samples, {}, &TreeSample::time);
      job_.output(std::exchange(separator, ",\n"));
      job_.output(dump(FirefoxThread(profile, job_.tree).describe(profile.threads[thread], samples)));
    }
    job_.output("]}\n");
  }

 private:
  static constexpr uint64_t kMostSamples = 10'000'000;

  static std::string dump(const FirefoxJson& json) {
    return json.dump(-1, ' ', false, FirefoxJson::error_handler_t::replace);
  }

  Export job_;
  std::map<ThreadId, std::vector<TreeSample>> samples_;
  uint64_t count_ = 0;
};

}  // namespace

const Format kFirefoxFormat{.name = "firefox",
                            .sniff = [](const Input& input) { return input.head().starts_with(kFirefoxStart); },
                            .write_events = make_writer<FirefoxWriter>};

}  // namespace tarry
