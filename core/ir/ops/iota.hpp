#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// 0, 1, 2 and so on, as float64.
struct Iota {
  static constexpr Traits traits{"iota", Role::generator, Pieces::adjusted};

  void fields(auto /*visit*/) {}
  bool operator==(const Iota&) const = default;

  void infer(Site& site) const {
    site.expect(site.node.rank() == 1, "one axis");
    site.node.dtype = DType::float64;
    site.node.weak = true;
  }
  std::optional<std::complex<double>> fold(const NodeView& /*view*/) const { return std::nullopt; }
  int cost() const { return 0; }
  ValueId element(Elements& elements, const NodeView& /*view*/, const Indices& at) const {
    return elements.position(at[0]);
  }

  std::optional<Links> links(const NodeView& /*view*/, int /*axis*/) const { return Links(); }
  Made cut(Piece& piece) const { return {piece.placement.positions(piece.range), piece.range.begin}; }
};

}  // namespace wavefuse::core::op
