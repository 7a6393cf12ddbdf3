#pragma once

#include "ir/functions.hpp"
#include "ir/rules.hpp"

namespace wavefuse::core::op {

// exp(-2 pi i * row * column / n)
struct Twiddle {
  static constexpr Traits traits{"twiddle", Role::generator, Pieces::never};
  std::int64_t n;

  void fields(auto visit) { visit("n", n); }
  bool operator==(const Twiddle&) const = default;

  void infer(Site& site) const {
    site.expect(site.node.rank() == 2 && is_complex(site.node.dtype), "a complex matrix");
  }
  std::optional<std::complex<double>> fold(const NodeView& /*view*/) const { return std::nullopt; }
  int cost() const { return costly; }
  ValueId element(Elements& elements, const NodeView& /*view*/, const Indices& at) const {
    return elements.twiddle(at[0], at[1], n);
  }
};

}  // namespace wavefuse::core::op
