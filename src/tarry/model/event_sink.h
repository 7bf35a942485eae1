#pragma once

#include <tarry/model/call_tree.h>
#include <tarry/model/calls.h>
#include <tarry/model/samples.h>

namespace tarry {

/// A sample as a call tree has it.
struct TreeSample {
  Nanoseconds time = 0;
  ThreadId thread;
  CallNodeId node;
  Weight weight;
  Nanoseconds duration = 0;
};

/// Takes the single events of a profile as it is read again. A trace gives its calls, and also the samples made of
/// them.
class EventSink : public CallSink {
 public:
  /// With every metric and their whole stacks.
  virtual void on_batch(const SampleBatch& /*batch*/) {}
  virtual void on_sample(const TreeSample& /*sample*/) {}
  virtual void finish() {}
};

}  // namespace tarry
