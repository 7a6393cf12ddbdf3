#pragma once

#include <array>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "ir/graph.hpp"
#include "wavefuse/abi/stage.h"

namespace wavefuse::core {

struct CustomCode;

// Adds checked nodes to a graph. Each call means what its namesake in wf_builder does, and rejects bad arguments
// with an Error that has no location. Adding a node invalidates references to the others.
class Builder {
 public:
  // With `widen`, everything that would be single precision is double, for a reference result.
  explicit Builder(Graph& graph, bool widen = false) : graph_(graph), widen_(widen) {}

  const Node& operator[](NodeId id) const { return graph_[id]; }
  const Graph& graph() const { return graph_; }
  // New nodes belong to this stage. Returns the one before.
  StageId set_stage(StageId stage) { return std::exchange(stage_, stage); }
  bool widens() const { return widen_; }
  // Widens while `describe` runs.
  void in_double(const std::function<void()>& describe);
  // Passes split axes, so they may go past WF_MAX_RANK.
  void allow_any_rank() { any_rank_ = true; }
  void warn(const std::string& warning) {
    if (!contains(warnings_, warning)) warnings_.push_back(warning);
  }
  // Returns the warnings since the last call.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }
  // Resolves a negative axis, and rejects one that is out of range or listed twice.
  int axis_of(NodeId x, int axis) const;
  Axes axes_of(NodeId x, const Axes& axes) const;

  // Takes the next slot.
  NodeId input(DType dtype, const Shape& shape, Sizes strides = {});
  void output(NodeId x) { graph_.outputs.push_back(x); }
  // Adds a node unchecked, for passes. It keeps its stage, if it has one.
  NodeId add(Node node);
  // Adds any operation of ir/ops, on arguments that are already in the types that it takes. The dtype and shape are for
  // one that is asked for them.
  NodeId apply(Operation op, std::vector<NodeId> args, DType dtype = {}, Shape shape = {});
  // What `apply` would add.
  Node inferred(Node node);
  NodeId result(NodeId producer, int index);
  // Each result of a node, which is the node itself if it has only one.
  std::vector<NodeId> results(NodeId producer);
  // Copies a region, with these values for its inputs, and gives its outputs.
  std::vector<NodeId> insert(const Graph& region, const std::vector<NodeId>& inputs);

  // A value that lasts from run to run, in the next input slot. It is `first` in a run that `starts`, and else what the
  // last run carried.
  NodeId state(NodeId first, bool starts);
  void carry(NodeId state, NodeId next);

  NodeId with_axis(NodeId x, int axis, const Axis& info);
  NodeId with_quantity(NodeId x, int quantity);

  NodeId scalar(double value);
  NodeId scalar(std::complex<double> value);
  NodeId length(const Extent& value);
  NodeId zeros(DType dtype, const Shape& shape);
  NodeId iota(const Extent& count);
  NodeId index(NodeId like, int axis);
  NodeId coord(NodeId like, int axis);
  NodeId constant(DType dtype, const Sizes& sizes, const void* data);
  NodeId random(DType dtype, const Shape& shape, std::uint32_t seed);

  // `op` is a WF_MAP_ constant, or a named function's: see ir/functions.hpp.
  NodeId map(int op, const std::vector<NodeId>& args);
  NodeId cast(NodeId x, DType dtype);
  // x in the type that it computes in: an integer becomes floating.
  NodeId floating(NodeId x);

  // One length may be -1.
  NodeId reshape(NodeId x, Shape shape);
  NodeId broadcast(NodeId x, const Shape& shape);
  NodeId transpose(NodeId x, const Axes& order);
  NodeId slice(NodeId x, int axis, const Extent& start, const Extent& count, std::int64_t step = 1);
  NodeId pad(NodeId x, int axis, const Extent& before, const Extent& after);
  NodeId roll(NodeId x, int axis, std::int64_t shift);
  NodeId frame(NodeId x, int axis, std::int64_t size, std::int64_t hop);
  NodeId concat(std::vector<NodeId> parts, int axis);
  NodeId gather(NodeId table, NodeId indices, int axis);

  NodeId fft(NodeId x, FftKind kind, const Axes& axes, std::int64_t real_length = 0);
  NodeId reduce(NodeId x, ReduceOp op, const Axes& axes);
  // Each element's place among those that differ from it only along the axes, which count in the order listed.
  NodeId places(NodeId x, const Axes& axes);
  NodeId argmax(NodeId x, const Axes& axes);
  NodeId scan(NodeId x, int axis, const std::vector<std::array<double, 6>>& sections);
  NodeId scatter(NodeId values, NodeId bins, std::int64_t count);
  NodeId convolve(NodeId signal, NodeId taps, const Axes& axes, std::int64_t up = 1, std::int64_t down = 1);
  std::vector<NodeId> custom(const std::shared_ptr<const CustomCode>& code, const std::vector<NodeId>& inputs,
                             const ResultTypes& outputs);

  // The places of the last axis where the 1-D `keep` is not zero. Values that are compacted by one `keep` share a
  // length.
  NodeId compact(NodeId values, NodeId keep);

 private:
  friend class Elementwise;

  // A node that is like x but for its operation.
  Node derived(NodeId x, Operation op) const;
  // The floating precision that the arguments meet in.
  bool meet_in_double(const std::vector<NodeId>& args) const;
  // Like cast, but keeps weakness and ignores `widen`.
  NodeId converted(NodeId x, DType dtype);

  Graph& graph_;
  bool widen_;
  bool any_rank_ = false;
  StageId stage_ = -1;
  std::vector<std::string> warnings_;
};

}  // namespace wavefuse::core
