#pragma once

#include <tarry/model/profile.h>
#include <tarry/model/samples.h>

namespace tarry {

/// Turns a heap's blocks into samples with the metrics of `heap_metric`.
class HeapSamples {
 public:
  /// One block, or `sample.count` of them together.
  struct Blocks {
    Sample sample;
    uint64_t bytes = 0;
    bool is_live = false;
    bool is_held_at_peak = false;
    /// Memory that was mapped rather than allocated has metrics of its own.
    bool is_mapped = false;
  };

  /// What the source knows of a heap.
  enum Knowledge : uint8_t { WholeHistory, AllBlocks, LiveBlocks, LeakedBlocks };

  HeapSamples(Profile& profile, SampleSink& sink, Knowledge knowledge);

  void add(const Blocks& blocks);
  void finish() { batch_.flush_to(sink_); }

 private:
  Profile& profile_;
  SampleSink& sink_;
  SampleBatch batch_;
  std::vector<uint64_t> weights_;
  size_t allocations_;
  size_t bytes_;
  std::optional<size_t> peak_;
  size_t live_;
};

}  // namespace tarry
