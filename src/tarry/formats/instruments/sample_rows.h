#pragma once

#include <map>

#include <tarry/formats/instruments/tables.h>
#include <tarry/model/profile.h>
#include <tarry/model/samples.h>

namespace tarry::instruments {

/// How a table was set up. A bundle says; an XML export does not.
struct TableSettings {
  std::vector<std::string> counter_names;
  std::string overflow_event;
  uint64_t overflow_period = 0;
  Nanoseconds tick_period = 0;
};

/// The cells of a row, by role.
struct SampleRow {
  Sample sample;
  Nanoseconds duration = 0;
  bool is_running = true;
  /// A snapshot of all threads, taken outside the rhythm of the timer.
  bool is_stackshot = false;
  std::optional<uint64_t> weight;
  /// The weight of a counters profile is time or events.
  bool weighs_time = true;
  std::span<const uint64_t> counters;
  std::string_view event;
  double value = 0;
  bool is_ratio = false;
};

/// The `sample-type` of a stackshot.
constexpr uint64_t kStackshotType = 3;

inline bool is_running_state(std::string_view state) {
  return state.empty() || state == "Running" || state == "Unknown";
}

/// Turns the rows of sample tables into weighted samples.
class SampleRows {
 public:
  SampleRows(Profile& profile, SampleSink& sink) : profile_(profile), sink_(sink) {}

  /// Keeps a table of another kind from adding to the metric that `kind` will fill.
  void reserve_time_for(TableKind kind);
  void begin_table(TableKind kind, TableSettings settings);
  void add(const SampleRow& row);
  void finish() { batch_.flush_to(sink_); }

 private:
  struct Reading {
    Nanoseconds time = 0;
    ThreadId thread;
    std::vector<uint64_t> counters;
  };

  void weigh_row(const SampleRow& row);
  void weigh_raw_counters(const SampleRow& row);
  void weigh_counter(size_t index, uint64_t amount);
  void weigh_overflow(uint64_t amount);
  /// The first kind of table to use a metric owns it, so that two views of the same time are not added up.
  void weigh(std::string_view name, const char* unit, uint64_t amount, bool is_main = false);

  Profile& profile_;
  SampleSink& sink_;
  SampleBatch batch_;
  TableKind kind_ = TableKind::Other;
  TableSettings settings_;
  struct Claim {
    TableKind owner;
    std::optional<size_t> metric;
  };
  std::map<std::string, Claim, std::less<>> claims_;
  std::vector<uint64_t> weights_;
  /// For each core.
  std::map<uint32_t, std::map<Nanoseconds, std::vector<uint64_t>>> readings_at_switches_;
  std::map<uint32_t, Reading> previous_readings_;
};

}  // namespace tarry::instruments
