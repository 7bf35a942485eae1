#pragma once

// Private to this folder: the field numbers of tarry.proto. A table's columns are numbered in the order of its values.

#include <cstdint>

namespace tarry::schema {

enum class Chunk : uint32_t {
  Run = 1,
  Status,
  Metric,
  Diagnostic,
  String,
  Modules,
  Functions,
  Frames,
  Locations,
  Names,
  Stacks,
  Processes,
  Threads,
  Samples,
  Code,
  Mappings,
  Levels,
  HeapSizes,
  HeapPoints,
  Experiments,
  Calls,
  Outline,
  TraceIds,
};

enum class Run : uint32_t { Template = 1, Command, System, Started, RequestedRate, Delay, Sampler };
enum class Status : uint32_t { Duration = 1, Ending, CpuTime, TailTime, Samples, LostSamples, LostEvents, UnseenTime };
enum class Metric : uint32_t { Name = 1, Unit };
enum class Diagnostic : uint32_t { Code = 1, Severity, Message };
enum class Outline : uint32_t {
  MainMetric = 1,
  SampleNoun,
  WhyEmpty,
  DeepStackAdvice,
  WhyShallow,
  FactLabel,
  FactValue,
  Cpu,
  CpuKind,
  LeftOutByDefault
};
enum class Calls : uint32_t { Thread = 1, Events };
enum class Code : uint32_t { Module = 1, Start, Bytes, Spans, Targets };

constexpr uint32_t kDurationField = 7;
constexpr uint32_t kFirstWeightField = 16;

}  // namespace tarry::schema
