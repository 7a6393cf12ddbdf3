// A sweep is one pass over an input, in pieces along one axis. It computes all that can be done on the way: outputs,
// reductions, and values that something else needs whole. What is left of the graph takes those as inputs.
#pragma once

#include <functional>
#include <string>

#include "passes/workload.hpp"

namespace wavefuse::core {

// How a node follows the swept input.
struct Flow {
  int axis = -1;  // -1 if it does not
  // It advances by `indices` for every `period` of the swept input.
  std::int64_t indices = 1;
  std::int64_t period = 1;
  double history = 0;  // how many of the swept input's indices neighbouring pieces share

  bool streams() const { return axis >= 0; }
};

// Something that a sweep produces.
struct Product {
  enum class Kind : std::uint8_t {
    output,      // pieces of one of the original graph's outputs
    collection,  // pieces to be put together
    reduction,   // partial results to be combined
    search,      // the same for an argmax: each piece gives a place, and then the largest value
    tap,         // pieces for a junction
    events       // the same from an op::Pack: each piece gives all of its results
  };
  Kind kind;
  NodeId node;
  int axis;                        // of the node, or of a reduction's arguments
  int slot;                        // as in Workload::output_slots, or else the input of later sweeps that it becomes
  ReduceOp merge = ReduceOp::sum;  // how partial results combine; for a search, the largest values

  bool is_partial() const { return kind == Kind::reduction || kind == Kind::search; }
  // Whether its pieces are ranges of its operation's arguments.
  bool cuts_arguments() const { return is_partial() || kind == Kind::events; }
  bool is_tap() const { return kind == Kind::tap || kind == Kind::events; }
};

struct Sweep {
  Graph graph;    // it may have an open length
  Graph typical;  // with a distant length for that; links come from here, since a short one would change them
  std::vector<Flow> flows;
  std::vector<Product> products;
  int slot = -1;  // the swept input, or -1 if everything is computed at once
  // A step that is a multiple of this gives pieces that are all alike.
  std::int64_t period = 1;
  std::int64_t history = 0;

  int axis() const { return flows[graph.inputs[slot]].axis; }
  // The swept length, if it is open.
  Symbols symbols() const { return slot < 0 ? 0 : graph[graph.inputs[slot]].shape[axis()].symbols(); }
  bool carries_state(NodeId id) const;
  bool carries_state() const;
};

// A stage that needs all of an axis at once.
struct Obstacle {
  StageId stage = -1;
  bool takes_two_passes = false;
};

struct Split {
  Sweep sweep;  // it has no products if nothing can be done along this axis
  Workload rest;
  std::optional<Obstacle> obstacle;
};

// Whether an input can be read in pieces along an axis.
using CanRead = std::function<bool(int slot, int axis)>;

// Other inputs that line up with the swept one are read in pieces too. A value of up to `hold_bytes` that a later
// pass would compute again is collected instead.
Split split(const Workload& work, int slot, int axis, const CanRead& can_read, std::int64_t hold_bytes = 0);
// Along the first axis of pending inputs, which all have one length.
Split split_events(const Workload& work, const std::vector<int>& slots);
// It leaves out what has to wait for events.
Sweep all_at_once(const Workload& work);

// Keeps the inputs, and what the outputs need.
Graph without_unused(const Graph& graph);
// By slot, whether any output depends on the input.
std::vector<bool> inputs_used(const Graph& graph);
// Puts a graph that has no inputs and one output in the place of an input.
Graph with_generator(const Graph& graph, int slot, const Graph& generator);

}  // namespace wavefuse::core
