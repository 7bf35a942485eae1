#pragma once

// tarry's library: open any profile, query it, or record a command. docs/library.md describes it.

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace tarry::api {

/// The only exception that the library throws. Its message names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Severity : uint8_t { Note, Warning, Error };

/// docs/diagnostics.md lists the codes. One of `Severity::Error` is the reason why a result has no rows.
struct Diagnostic {
  std::string code;
  Severity severity = Severity::Note;
  std::string message;
};

struct Metric {
  std::string name;
  /// "ns", "bytes", "cycles", "events" or "count".
  std::string unit;
};

/// Which samples count. The fields mean what the flags of the same names do.
struct Query {
  std::string metric;
  std::optional<uint64_t> pid;
  std::string thread;
  std::optional<uint64_t> run;
  std::optional<std::chrono::nanoseconds> from;
  std::optional<std::chrono::nanoseconds> until;
  std::string root;
  std::vector<std::string> collapse;
  bool inlines = true;
  std::vector<std::string> binaries;
  std::vector<std::string> symbol_paths;
  std::vector<std::string> symbol_servers;
};

enum class By : uint8_t { Function, Line, Address, File, Module, Thread, Process };

struct Row {
  std::string name;
  std::string module;
  std::string file;
  uint32_t line = 0;
  /// In the metric's unit.
  uint64_t self = 0;
  uint64_t total = 0;
  uint64_t samples = 0;
  /// With `By::Address`.
  std::optional<uint64_t> address;
  /// With `By::Thread`.
  std::optional<uint64_t> tid;
  /// With `By::Thread` or `By::Process`.
  std::optional<uint64_t> pid;
  /// With `By::Process`.
  std::optional<uint64_t> parent;
  std::string command;
};

struct Ranking {
  Metric metric;
  /// Of all that the query chose.
  uint64_t total = 0;
  /// Heaviest first.
  std::vector<Row> rows;
  std::vector<Diagnostic> diagnostics;
};

/// A profile of any format that tarry reads, narrowed to a query. One thread may use it at a time.
class Profile {
 public:
  explicit Profile(const std::string& path, const Query& query = {});
  Profile(Profile&& other) noexcept;
  Profile& operator=(Profile&& other) noexcept;
  ~Profile();

  /// What `Query::metric` can choose from.
  std::vector<Metric> metrics() const;
  /// By self weight.
  Ranking hotspots(By by = By::Function);
  /// A row's total is the weight of the stacks in which it is next to `function`.
  Ranking callers(const std::string& function);
  Ranking callees(const std::string& function);
  /// As `tarry export --format FORMAT -o PATH` does. It replaces nothing.
  void write(const std::string& format, const std::string& path);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The fields mean what the flags of `tarry record` do.
struct Recording {
  std::vector<std::string> command;
  std::string output;
  bool force = false;
  std::string template_name = "time";
  /// Each is NAME=VALUE.
  std::vector<std::string> environment;
  uint32_t rate = 1000;
  std::optional<std::chrono::nanoseconds> time_limit;
  std::string sampler = "auto";
  bool keep_args = false;
  bool follow_daemons = false;
};

/// Runs the command until it ends, and returns its exit status.
int record(const Recording& recording);

}  // namespace tarry::api

#pragma GCC visibility pop
