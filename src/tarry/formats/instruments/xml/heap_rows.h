#pragma once

#include <tarry/formats/input/xml.h>
#include <tarry/formats/instruments/trace_tasks.h>
#include <tarry/model/heap_samples.h>

namespace tarry::instruments {

/// The rows of an Allocations or Leaks track, which keep their values in attributes.
class HeapRows {
 public:
  HeapRows(Profile& profile, SampleSink& sink, TraceTasks& tasks) : profile_(profile), sink_(sink), tasks_(tasks) {}

  /// False if the row is of neither track.
  bool begin_row(const XmlAttributes& attributes);
  /// `stack` is the row's backtrace, if it has one.
  void end_row(StackId stack);
  void finish();

 private:
  StackId stack_of_one(std::string_view name, std::string_view library);

  Profile& profile_;
  SampleSink& sink_;
  TraceTasks& tasks_;
  std::optional<HeapSamples> heap_;
  /// A document may export several views of the same blocks. Only the first is read.
  std::string view_;
  std::vector<HeapSamples::Blocks> blocks_;
};

}  // namespace tarry::instruments
