#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// A long filter on a stream: as many results as samples, from rest. The taps are cut into parts of one block, and the
// spectra of the latest blocks are kept, so that a short chunk does not transform all of its history again.
//
// It takes the signal, and an op::PartSpectra of one row or of a row for each of the signal's. Only its pieces run.
// They also take their first index and a State, and their second result is the state after `checkpoint` samples.
struct DelayLine {
  static constexpr Traits traits{"delay_line", Role::step, Pieces::carried};
  static constexpr std::string_view title = "filter with a delay line of spectra";
  int axis;
  std::int64_t block;
  std::int64_t checkpoint = 0;

  void fields(auto visit) {
    visit("axis", axis);
    visit("block", block);
    if (checkpoint != 0) visit("checkpoint", checkpoint);
  }
  bool operator==(const DelayLine&) const = default;

  void infer(Site& site) const {
    const Node& signal = site.arg(0);
    const Node& spectra = site.arg(1);
    site.expect(!is_integer(signal.dtype) && spectra.dtype == complex_type(signal.dtype) && spectra.rank() == 4,
                "floating values, and spectra of their precision");
    site.take_type(signal);
    if (!resumes(site.node)) return;
    const Node& state = site.arg(3);
    site.expect(state.dtype == signal.dtype && state.shape == state_shape(signal, spectra), "its own state");
    site.node.results = {{signal.dtype, signal.shape}, {state.dtype, state.shape}};
  }

  void gradient(Backward& back) const { back.has_none("a filter on a pipe"); }

  std::optional<Links> links(const NodeView& view, int along) const {
    if (along != axis || resumes(view.node)) return std::nullopt;
    return Links{Link{axis}, std::nullopt};
  }

  bool resumes(const Node& node) const { return node.args.size() > 2; }

  Made cut(Piece& piece) const {
    Builder& builder = piece.builder;
    std::vector<NodeId> args = piece.node.args;
    args.push_back(piece.placement.positions({piece.range.begin, piece.range.begin + 1}));
    args.push_back(piece.placement.state(builder.zeros(piece.node.dtype, state_shape(piece.node, builder[args[1]]))));
    const NodeId line = builder.apply(DelayLine{axis, block, piece.placement.checkpoint()}, args);
    builder.carry(args.back(), builder.result(line, 1));
    return {builder.result(line, 0), piece.range.begin};
  }

 private:
  // For each row, the samples from the start of the last whole block, and then a ring of spectra, laid out as the
  // parts'.
  Shape state_shape(const Node& signal, const Node& spectra) const {
    Shape rows = signal.shape;
    rows[axis] = 1;
    const Extent ring = spectra.shape[1] * spectra.shape[2] * spectra.shape[3] * (2 / part_count(signal.dtype));
    return {element_count(rows), ring + 2 * block};
  }
};

}  // namespace wavefuse::core::op
