#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// A length as a number.
struct Length {
  static constexpr Traits traits{"length", Role::generator, Pieces::never};
  Extent value;

  void fields(auto visit) { visit("value", value); }
  bool operator==(const Length&) const = default;

  void infer(Site& site) const {
    site.broadcast({});
    site.node.dtype = DType::float64;
  }
  std::optional<std::complex<double>> fold(const NodeView& /*view*/) const {
    if (!value.known()) return std::nullopt;
    return static_cast<double>(value.value());
  }
  int cost() const { return 0; }
  ValueId element(Elements& elements, const NodeView& /*view*/, const Indices& /*at*/) const {
    return elements.literal(static_cast<double>(value.value()));
  }
};

}  // namespace wavefuse::core::op
