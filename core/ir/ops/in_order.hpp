#pragma once

#include "ir/ops/custom.hpp"

namespace wavefuse::core::op {

// A plugin's own code that keeps state along an axis. It has the arguments and results of the Custom that it becomes,
// but for that one's last argument and result, which are the state's bytes before and after. A piece has those too, and
// its last result is the state after `checkpoint` indices.
struct InOrder {
  static constexpr Traits traits{"in_order", Role::compound, Pieces::carried};
  static constexpr std::string_view title = Custom::title;
  int axis;
  std::array<Custom, 2> calls;  // up to the checkpoint, and from there on
  std::optional<std::int64_t> checkpoint;

  void fields(auto visit) {
    visit("axis", axis);
    if (checkpoint) visit("checkpoint", *checkpoint);
  }
  bool operator==(const InOrder&) const = default;

  void infer(Site& site) const {
    if (!checkpoint && !shares_axis({site.graph, site.node}, axis)) {
      reject(fmt::format("the inputs and outputs of a custom operation with state must share axis {}", axis));
    }
    calls[0].infer(site);
  }

  void gradient(Backward& back) const { back.has_none("a plugin's own code"); }

  std::optional<Links> links(const NodeView& view, int along) const {
    return along == axis ? std::optional(Links(view.node.args.size(), Link{axis})) : std::nullopt;
  }

  bool resumes(const Node& /*node*/) const { return checkpoint.has_value(); }

  Made cut(Piece& piece) const {
    Builder& builder = piece.builder;
    Node& node = piece.node;
    const bool has_one_result = node.results.empty();
    const std::int64_t count = piece.placement.checkpoint();
    const auto from = [&](std::int64_t start) { return Custom{calls[0].code, axis, piece.placement.offset(start)}; };
    node.op = InOrder{axis, {from(piece.range.begin), from(piece.range.begin + count)}, count};
    const NodeId state = node.args.emplace_back(piece.placement.state(first_state(builder)));
    node.results = results_of(node);
    node.results.emplace_back(DType::uint8, builder[state].shape);
    const NodeId id = builder.add(node);
    builder.carry(state, builder.result(id, static_cast<int>(node.results.size()) - 1));
    return {has_one_result ? builder.result(id, 0) : id, piece.range.begin};
  }

  std::vector<NodeId> lower(Builder& builder, Node node) const {
    node.results = results_of(node);
    if (!checkpoint) {
      node.args.push_back(first_state(builder));
      node.results.emplace_back(DType::uint8, builder[node.args.back()].shape);
    }
    const std::int64_t length = length_of(node, axis);
    const std::int64_t count = checkpoint.value_or(length);
    if (count == length) return call(builder, node, 0, {0, length});
    std::vector<NodeId> results = count > 0 ? call(builder, node, 0, {0, count}) : std::vector{node.args.back()};
    node.args.back() = results.back();
    std::vector<NodeId> rest = call(builder, node, 1, {count, length});
    for (std::size_t i = 0; i + 1 < results.size(); i++) rest[i] = builder.concat({results[i], rest[i]}, axis);
    rest.back() = results.back();
    return rest;
  }

 private:
  static ResultTypes results_of(const Node& node) {
    return node.results.empty() ? ResultTypes{{node.dtype, node.shape}} : node.results;
  }

  NodeId first_state(Builder& builder) const {
    return builder.zeros(DType::uint8, {static_cast<std::int64_t>(calls[0].code->table.state_bytes)});
  }

  std::vector<NodeId> call(Builder& builder, Node node, int which, Range range) const {
    node.op = calls.at(which);
    for (std::size_t i = 0; i + 1 < node.args.size() && range.size() < length_of(node, axis); i++) {
      node.args[i] = builder.slice(node.args[i], axis, range.begin, range.size());
    }
    const auto state = node.results.back();
    resize(node, axis, range.size());
    node.results.back() = state;
    return builder.results(builder.add(std::move(node)));
  }
};

}  // namespace wavefuse::core::op
