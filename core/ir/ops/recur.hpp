#pragma once

#include "ir/rules.hpp"
#include "wavefuse/abi/feedback.h"

namespace wavefuse::core {

// A plugin's compiled form of a recurrence's step. `library` keeps it loaded.
struct NativeStep {
  NativeStep(const wf_native_step& table, std::shared_ptr<const void> library)
      : table(table), library(std::move(library)) {}
  NativeStep(const NativeStep&) = delete;
  NativeStep& operator=(const NativeStep&) = delete;
  ~NativeStep() {
    if (table.release != nullptr) table.release(table.closure);
  }

  wf_native_step table;
  std::shared_ptr<const void> library;
};

namespace op {

// Runs its region once for each index along an axis, for each row on its own.
//
// The region is made of literals, maps and sums in double precision. Its inputs are a sample of each argument but the
// last, and then the states. Its outputs are a sample of each result, and then the next states. A value may be a
// vector. An input of width w holds w samples, of which the present one is the last, so its argument is w - 1 longer.
// The last argument holds the first states along the axis: each one's real parts, and then any imaginary ones.
// With a `checkpoint`, a further result holds the states after that many samples.
struct Recur {
  static constexpr Traits traits{"recur", Role::step, Pieces::carried};
  static constexpr std::string_view title = "recurrence";
  int axis;
  bool wide;                                 // the results' precision
  std::shared_ptr<const NativeStep> native;  // may be null
  std::optional<std::int64_t> checkpoint;

  void fields(auto visit) {
    visit("axis", axis);
    if (checkpoint) visit("checkpoint", *checkpoint);
  }
  bool operator==(const Recur&) const = default;

  void infer(Site& site) const {
    Node& node = site.node;
    site.expect(node.regions.size() == 1 && node.args.size() >= 2, "a step, an input and a state");
    const Graph& step = *node.regions[0];
    const std::size_t inputs = node.args.size() - 1;
    std::vector<Node> parts;
    for (std::size_t i = 0; i <= inputs; i++) {
      Node& part = parts.emplace_back(site.arg(i));
      site.expect(!is_integer(part.dtype) && axis < part.rank() && part.rank() == parts[0].rank(),
                  "floating arrays of one rank");
      part.shape[axis] = i < inputs ? part.shape[axis] - (count_of(step[step.inputs[i]]) - 1) : 1;
    }
    std::vector<const Node*> pointers;
    pointers.reserve(parts.size());
    for (const Node& part : parts) pointers.push_back(&part);
    site.broadcast(pointers);
    node.weak = false;

    node.results.clear();
    for (std::size_t i = 0; i + step.inputs.size() < step.outputs.size() + inputs; i++) {
      node.results.emplace_back(floating_type(is_complex(step[step.outputs[i]].dtype), wide), node.shape);
    }
    site.expect(!node.results.empty(), "a result");
    node.dtype = node.results[0].first;
    if (checkpoint) node.results.emplace_back(DType::float64, site.arg(inputs).shape);
    if (node.results.size() == 1) node.results.clear();
  }

  void gradient(Backward& back) const { back.has_none("a recurrence"); }

  std::optional<Links> links(const NodeView& view, int along) const {
    Links links = view.broadcasting(along);
    if (along != axis) return links;
    const Graph& step = *view.node.regions[0];
    for (std::size_t i = 0; i + 1 < links.size(); i++) {
      if (const std::int64_t width = count_of(step[step.inputs[i]]); width > 1)
        links[i] = Link{axis, 1, 1, 0, width - 1};
    }
    links.back().reset();
    return links;
  }

  bool resumes(const Node& /*node*/) const { return checkpoint.has_value(); }

  Made cut(Piece& piece) const {
    if (piece.axis != axis) return piece.keep();
    Builder& builder = piece.builder;
    Node& node = piece.node;
    const bool has_one_result = node.results.empty();
    Shape shape = node.shape;
    shape[axis] = builder[node.args.back()].shape[axis];
    const NodeId state = node.args.back() = piece.placement.state(builder.broadcast(node.args.back(), shape));
    node.op = Recur{axis, wide, native, piece.placement.checkpoint()};
    const NodeId id = builder.add(builder.inferred(std::move(node)));
    builder.carry(state, builder.result(id, static_cast<int>(builder[id].results.size()) - 1));
    return {has_one_result ? builder.result(id, 0) : id, piece.range.begin};
  }
};

}  // namespace op
}  // namespace wavefuse::core
