#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tarry {

/// What another tool's file says about itself, beyond the run that was read.
struct Outline {
  struct RunEntry {
    uint64_t number = 0;
    /// Nothing if the file does not say.
    std::optional<bool> has_data;
  };
  struct TableEntry {
    std::string name;
    std::optional<uint64_t> rows;
    std::string settings;
  };

  std::vector<RunEntry> runs;
  uint64_t chosen_run = 0;
  /// Of the chosen run.
  std::vector<TableEntry> tables;
  /// Labels and values, such as the device.
  std::vector<std::pair<std::string, std::string>> facts;
  /// "P" for a performance core, "E" for an efficiency core, and so on.
  std::map<uint32_t, std::string> cpu_kinds;

  /// The metric that the tool itself shows first.
  std::string main_metric;
  /// What a report of that metric leaves out, where the file has other samples. Empty if it has none.
  std::string left_out_by_default;
  /// What one sample is. Only a "sample" is subject to chance.
  std::string sample_noun = "sample";
  /// Why there are no samples, if the reader knows better than a general message would.
  std::string why_empty;
  /// How to get whole stacks from the tool, and why it has recorded no callers. Empty for tarry's own recordings.
  std::string deep_stack_advice;
  std::string why_shallow;
  /// The user's, for an export.
  std::map<std::string, std::string> labels;
  /// The file is a table of contents, and never holds samples.
  bool is_only_outline = false;

  bool is_sampled() const { return sample_noun == "sample"; }

  void add_fact(std::string label, std::string value) {
    if (!value.empty()) facts.emplace_back(std::move(label), std::move(value));
  }
};

}  // namespace tarry
