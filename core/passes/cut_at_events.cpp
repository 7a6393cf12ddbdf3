// Cuts a graph at its events.
#include <bit>
#include <numeric>

#include "ir/events.hpp"
#include "ir/ops/events/excerpt.hpp"
#include "ir/ops/events/pack.hpp"
#include "ir/ops/input.hpp"
#include "ir/ops/iota.hpp"
#include "passes/workload.hpp"

namespace wavefuse::core {
namespace {

bool finds_events(const Node& node) { return node.as<op::Compact>() != nullptr || node.as<op::Sift>() != nullptr; }

void check_regions(const Graph& outer, const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (&graph != &outer && finds_events(node)) {
      const StageLabel& stage = outer.stages.at(node.stage);
      throw Error(Fault::input, fmt::format("'{}' cannot find events inside a loop", stage.name),
                  "find them before or after it", stage.location);
    }
    for (const auto& region : node.regions) check_regions(outer, *region);
  }
}

// The last axis goes to the front with `shift` -1, and back with 1.
NodeId rotated(Builder& builder, NodeId x, int shift) {
  const int rank = builder[x].rank();
  Axes order(rank);
  for (int axis = 0; axis < rank; ++axis) order[axis] = static_cast<int>(floor_mod(axis + shift, rank));
  return rank == 1 ? x : builder.transpose(x, order);
}

class JunctionMaker {
 public:
  JunctionMaker(Workload& work, std::int64_t most_held_bytes)
      : work_(work),
        next_slot_(static_cast<int>(work.graph.inputs.size())),
        piped_(std::ranges::any_of(work.graph.inputs, [&](NodeId id) { return symbols_of(work.graph[id]) != 0; })),
        most_held_bytes_(most_held_bytes) {}

  void run() {
    Graph graph = rewrite(work_.graph, [&](Builder& builder, Node node, NodeId) {
      if (finds_events(node)) return add_events(builder, node);
      return streams(builder, node) ? add_excerpt(builder, node) : builder.add(std::move(node));
    });
    graph.inputs.insert(graph.inputs.end(), inputs_.begin(), inputs_.end());
    Builder builder(graph);
    for (int junction = 0; junction < std::ssize(taps_); ++junction) {
      auto& [stage, values] = taps_[junction];
      builder.set_stage(stage);
      if (work_.junctions[junction].kind != Junction::Kind::excerpt)
        values = {builder.result(builder.apply(op::Pack{}, values), 0)};
      for (int which = 0; which < std::ssize(values); ++which) {
        builder.output(values[which]);
        work_.output_slots.push_back(tap_slot(junction, which));
      }
    }
    work_.graph = std::move(graph);
  }

 private:
  struct Tapped {
    StageId stage;
    std::vector<NodeId> values;
  };

  // A look-up would need all of the signal.
  bool streams(const Builder& builder, const Node& node) const {
    if (node.as<op::Excerpt>() == nullptr) return false;
    const Node& signal = builder[node.args[0]];
    const Symbols starts = node.shape.back().symbols();
    if (starts <= only(pipe_symbol) || node.shape.back() != Extent::open(std::countr_zero(starts))) return false;
    if (symbols_of(signal.shape) == 0) return bytes_of(signal) > most_held_bytes_;
    return piped_ && symbols_of(Shape(signal.shape.begin(), signal.shape.end() - 1)) == 0;
  }

  Junction& add_junction(Junction::Kind kind, const Node& node, std::vector<NodeId> values) {
    taps_.push_back({node.stage, std::move(values)});
    const StageLabel stage = node.stage >= 0 ? work_.graph.stages[node.stage] : StageLabel{"a stage"};
    return work_.junctions.emplace_back(Junction{kind, std::countr_zero(node.shape.back().symbols()), {}, stage});
  }

  // It is like the node, but with the events first.
  int add_input(Builder& builder, const Node& node) {
    Node input{op::Input{next_slot_}, {}, node.dtype, node.shape, node.axes};
    std::rotate(input.shape.begin(), input.shape.end() - 1, input.shape.end());
    std::rotate(input.axes.begin(), input.axes.end() - 1, input.axes.end());
    inputs_.push_back(builder.add(std::move(input)));
    work_.pending.insert(next_slot_);
    return next_slot_++;
  }

  NodeId value_of(Builder& builder, int slot) const {
    return rotated(builder, inputs_[slot - work_.graph.inputs.size()], 1);
  }

  // All that one choice compacts is packed together, since two computations of it may round differently.
  NodeId add_events(Builder& builder, const Node& node) {
    if (symbols_of(Shape(node.shape.begin(), node.shape.end() - 1)) != 0) {
      const StageLabel& stage = work_.graph.stages.at(node.stage);
      throw Error(Fault::input,
                  fmt::format("'{}' can find events only along the one axis whose length is open", stage.name), {},
                  stage.location);
    }
    if (const auto* sift = node.as<op::Sift>()) {
      Junction& junction = add_junction(Junction::Kind::sieve, node, node.args);
      junction.sieve = sift->sieve;
      return value_of(builder, junction.slots.emplace_back(add_input(builder, node)));
    }
    const auto [entry, added] = by_symbol_.try_emplace(node.as<op::Compact>()->symbol, taps_.size());
    if (added) add_junction(Junction::Kind::compaction, node, {node.args[0]});
    Junction& junction = work_.junctions[entry->second];
    if (node.rank() == 1 && builder[behind_reshapes(builder.graph(), node.args[1])].as<op::Iota>() != nullptr) {
      if (!junction.places_slot) junction.places_slot = add_input(builder, node);
      return value_of(builder, *junction.places_slot);
    }
    taps_[entry->second].values.push_back(rotated(builder, node.args[1], -1));
    return value_of(builder, junction.slots.emplace_back(add_input(builder, node)));
  }

  // The host copies whole instants, so an event is (size, channels...).
  NodeId add_excerpt(Builder& builder, Node node) {
    NodeId signal = rotated(builder, node.args[0], -1);
    const Extent length = builder[signal].shape[0];
    // This is all of it, but it waits for the events. So a file is read again, and none of it need be remembered.
    if (length.known()) signal = builder.slice(signal, 0, 0, min(length, length + node.shape.back()));
    Junction& junction = add_junction(Junction::Kind::excerpt, node, {signal, node.args[1]});
    junction.piped = !length.known();
    std::rotate(node.shape.begin(), node.shape.end() - 2, node.shape.end() - 1);
    std::rotate(node.axes.begin(), node.axes.end() - 2, node.axes.end() - 1);
    junction.slots.push_back(add_input(builder, node));
    Axes order(node.rank());
    std::iota(order.begin(), order.end(), 2);
    order.end()[-2] = 1;
    order.back() = 0;
    return builder.transpose(inputs_.back(), order);
  }

  Workload& work_;
  int next_slot_;
  bool piped_;
  std::int64_t most_held_bytes_;
  std::vector<NodeId> inputs_;
  std::vector<Tapped> taps_;  // by junction
  std::map<Symbol, std::size_t> by_symbol_;
};

}  // namespace

Workload workload_of(const Graph& graph, std::int64_t most_held_bytes) {
  Workload work{graph, std::vector<int>(graph.outputs.size())};
  std::iota(work.output_slots.begin(), work.output_slots.end(), 0);
  if (!has_events(graph)) return work;
  check_regions(graph, graph);
  JunctionMaker(work, most_held_bytes).run();
  return work;
}

}  // namespace wavefuse::core
