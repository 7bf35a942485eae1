#pragma once

#include <memory>

#include <tarry/model/call_tree.h>
#include <tarry/model/samples.h>

namespace tarry {

/// The weight that one thread has under one key in one step of time.
struct PageCell {
  ThreadId thread;
  uint32_t step = 0;
  uint64_t key = 0;
  Weight weight;
};

/// Sums events into several series of cells. Steps grow longer as needed to keep the cells within a budget, so no
/// weight is ever dropped.
class CellGrid {
 public:
  CellGrid(Nanoseconds start, Nanoseconds shortest_step);
  ~CellGrid();

  /// Makes room for events up to `time` at once, which spares merging cells later.
  void reach(Nanoseconds time);
  void add(size_t series, Sample sample, uint64_t key, const Weight& weight);

  Nanoseconds step() const { return step_; }
  /// In order of thread, step and key.
  std::vector<PageCell> cells_of(size_t series) const;

 private:
  struct Sums;

  void lengthen_steps(uint32_t factor);

  Nanoseconds start_;
  Nanoseconds step_;
  Nanoseconds length_ = 0;
  std::unique_ptr<Sums> sums_;
};

}  // namespace tarry
