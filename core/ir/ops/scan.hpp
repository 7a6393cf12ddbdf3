#pragma once

#include <array>

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// A cascade of recursive filters, from rest. With a second argument, which is a State, it starts from that, and its
// second result is the state after `checkpoint` samples: two float64 for each section of each real sequence.
struct Scan {
  static constexpr Traits traits{"scan", Role::step, Pieces::carried};
  static constexpr std::string_view title = "scan";
  int axis;
  std::vector<std::array<double, 5>> sections;  // b0 b1 b2 a1 a2
  std::int64_t checkpoint = 0;

  void fields(auto visit) {
    visit("axis", axis);
    visit("sections", sections);
    if (checkpoint != 0) visit("checkpoint", checkpoint);
  }
  bool operator==(const Scan&) const = default;

  void infer(Site& site) const {
    const Node& source = site.arg(0);
    site.expect(!is_integer(source.dtype) && axis < source.rank() && !sections.empty(), "floating values and a filter");
    site.take_type(source);
    if (site.node.args.size() == 1) return;
    site.expect(site.arg(1).dtype == DType::float64 && site.arg(1).shape == state_shape(source), "its own state");
    site.node.results = {{source.dtype, source.shape}, {DType::float64, state_shape(source)}};
  }

  void gradient(Backward& back) const {
    back.give(0,
              back.reversed(back.builder.apply(Scan{axis, sections}, {back.reversed(back.gradient().id, axis)}), axis));
  }

  std::optional<Links> links(const NodeView& view, int along) const { return view.broadcasting(along); }

  bool resumes(const Node& node) const { return node.args.size() > 1; }

  Made cut(Piece& piece) const {
    if (piece.axis != axis) return piece.keep();
    Builder& builder = piece.builder;
    const NodeId state = piece.placement.state(builder.zeros(DType::float64, state_shape(piece.node)));
    const NodeId scan = builder.apply(Scan{axis, sections, piece.placement.checkpoint()}, {piece.node.args[0], state});
    builder.carry(state, builder.result(scan, 1));
    return {builder.result(scan, 0), piece.range.begin};
  }

 private:
  Shape state_shape(const Node& signal) const {
    Shape lanes = signal.shape;
    lanes[axis] = std::ssize(sections) * 2 * part_count(signal.dtype);
    return {element_count(lanes)};
  }
};

}  // namespace wavefuse::core::op
