#pragma once

#include <tarry/model/rows.h>
#include <tarry/model/run.h>
#include <tarry/model/table.h>

namespace tarry {

struct Weight {
  uint64_t value = 0;  ///< In the metric's unit.
  uint64_t samples = 0;

  Weight& operator+=(const Weight& other) {
    value += other.value;
    samples += other.samples;
    return *this;
  }
  bool is_zero() const { return value == 0 && samples == 0; }
};

using CallNodeId = Id<struct CallNode>;

/// One frame of the stacks that share all frames above it. An inlined call is a frame of its own.
struct CallNode {
  CallNodeId caller;  ///< Always a lower id.
  LocationId location;
  FrameId frame;
  bool is_inlined = false;
  Weight self;
  Weight total;
};

/// Stacks with their weight in one metric: what every report and export is made from.
struct CallTree {
  Metric metric;
  /// The blank row is the caller of all roots.
  Table<CallNode> nodes;

  const Weight& total() const { return nodes[{}].total; }

  /// Call this once, when all self weights are in.
  void add_up_totals() {
    for (const CallNodeId id : std::views::reverse(nodes.ids())) {
      CallNode& node = nodes[id];
      node.total += node.self;
      nodes[node.caller].total += node.total;
    }
  }
};

}  // namespace tarry
