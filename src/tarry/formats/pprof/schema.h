#pragma once

// Private to this folder: the field numbers of pprof's profile.proto.

#include <cstdint>

namespace tarry::pprof {

// NOLINTBEGIN(performance-enum-size): protozero needs its own tag type.
enum class Profile : uint32_t {
  SampleType = 1,
  Sample = 2,
  Mapping = 3,
  Location = 4,
  Function = 5,
  String = 6,
  DropFrames = 7,
  KeepFrames = 8,
  Started = 9,
  Duration = 10,
  PeriodType = 11,
  Period = 12,
  Comment = 13,
  DefaultSampleType = 14,
  Documentation = 15,
};
enum class ValueType : uint32_t { Type = 1, Unit = 2 };
enum class Sample : uint32_t { Locations = 1, Values = 2, Label = 3 };
enum class Label : uint32_t { Key = 1, Text = 2 };
enum class Mapping : uint32_t {
  Id = 1,
  Start = 2,
  Offset = 4,
  Path = 5,
  BuildId = 6,
  HasFunctions = 7,
  HasFiles = 8,
  HasLines = 9,
  HasInlines = 10,
};
enum class Location : uint32_t { Id = 1, Mapping = 2, Address = 3, Line = 4 };
enum class Line : uint32_t { Function = 1, Line = 2 };
enum class Function : uint32_t { Id = 1, Name = 2, SystemName = 3, File = 4, Line = 5 };
// NOLINTEND(performance-enum-size)

}  // namespace tarry::pprof
