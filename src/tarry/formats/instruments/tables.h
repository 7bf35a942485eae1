#pragma once

// The tables that hold samples. They have the same columns in a bundle and in an XML export.

#include <span>
#include <string>
#include <vector>

namespace tarry::instruments {

/// In the order in which a bundle's tables are read, which puts counters at the indexes that Instruments gives them.
enum class TableKind : uint8_t {
  CountersProfile,
  CountersAtSwitches,  ///< Raw readings at scheduler events.
  CountersAtTicks,     ///< Raw readings at timer samples.
  CountersAtOverflows,
  GuidedMetrics,
  GuidedSamples,
  TimeProfile,
  CpuProfile,
  TimeSample,
  Other,
};

enum class Role : uint8_t {
  Time,
  Duration,
  Thread,
  Core,
  State,
  Weight,
  Stack,
  KernelStack,
  SampleType,
  Counters,
  Event,
  ProgramCounter,
  Value,
  IsRatio,
  None,
};

TableKind kind_of_table(std::string_view name);

/// What each column means. Throws if the table lacks one that it needs.
std::vector<Role> roles_of(std::string_view table, std::span<const std::string> mnemonics);

}  // namespace tarry::instruments
