#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <tarry/base/text.h>
#include <tarry/model/run.h>
#include <tarry/record/calls_options.h>
#include <tarry/record/causal_options.h>

namespace tarry {

#ifdef __APPLE__
constexpr bool kRecordsWithXctrace = true;
#else
constexpr bool kRecordsWithXctrace = false;
#endif

#ifdef _WIN32
constexpr bool kRecordsForWindows = true;
#else
constexpr bool kRecordsForWindows = false;
#endif

enum class Template : uint8_t { Time, Wall, Counters, Alloc, Causal, Calls };

/// In the order of `Template`.
constexpr std::array<std::string_view, 6> kTemplateNames{"time", "wall", "counters", "alloc", "causal", "calls"};

enum class SamplerKind : uint8_t { Auto, Perf, Timer, Stop };

/// In the order of `SamplerKind`.
constexpr std::array<std::string_view, 4> kSamplerNames{"auto", "perf", kTimerSampler, "stop"};

struct RecordOptions {
  Template what = Template::Time;
  /// For `Template::Counters`. The default is the common ones.
  std::vector<std::string> events;
  /// A running process to record, in place of a command.
  std::optional<int> pid;
  /// A thread id, or a name with `*` and `?` as wildcards. Empty means all threads.
  std::string thread;
  std::vector<std::string> command;
  /// NAME=VALUE settings for the program.
  std::vector<std::string> environment;
  /// Samples for each second of CPU time.
  uint32_t rate = 1000;
  /// For `Template::Alloc`: the mean number of bytes between sampled ones. Zero records every block.
  uint64_t sample_bytes = 0;
  CausalOptions causal;
  TracingOptions tracing;
  /// How many times the command runs, unless it fails.
  uint32_t repeat = 1;
  /// How much of the program's start is left out.
  Nanoseconds delay = 0;
  /// Counts from the end of the delay.
  std::optional<Nanoseconds> time_limit;
  SamplerKind sampler = SamplerKind::Auto;
  /// Stores every argument of command lines that the user did not type.
  bool keeps_arguments = false;
  /// Goes on until the processes that the program leaves behind have ended too.
  bool follows_daemons = false;

  /// Whether a process of tarry's own starts and times each run.
  bool has_launcher() const { return repeat > 1 || causal.is_end_to_end; }
  std::string_view template_name() const { return kTemplateNames[static_cast<size_t>(what)]; }
  /// The library that the template preloads; empty if it has a sampler instead.
  std::string_view runtime_name() const {
    if (what == Template::Causal || what == Template::Calls) return template_name();
    return what == Template::Alloc ? "heap" : "";
  }
  bool covers_thread(uint64_t tid, std::string_view name) const { return is_thread_meant(thread, tid, name); }
};

struct RecordProgress {
  Nanoseconds elapsed = 0;
  uint64_t samples = 0;
  bool is_paused = false;
  /// What the template has found so far. It ends in a NUL.
  std::array<char, 128> news{};
};

struct RecordOutcome {
  /// As a shell gives it: the program's status, or 128 plus the signal that ended it. Zero after the time limit.
  int exit_status = 0;
  /// Why the profile stops before the program did; empty if it does not.
  std::string store_failure;
  /// Where the profile is in the end; empty if it is lost.
  std::string path;
};

/// Is told how a recording goes, in the process and thread that started it.
class RecordObserver {
 public:
  virtual ~RecordObserver() = default;
  virtual void on_progress(const RecordProgress& /*progress*/) {}
  /// Sampling has stopped for this reason. The program runs on.
  virtual void on_store_failure(const std::string& /*reason*/) {}
};

}  // namespace tarry
