#pragma once

#include <bit>

#include "ir/rules.hpp"

namespace wavefuse::core::op {

struct Scalar {
  static constexpr Traits traits{"scalar", Role::generator, Pieces::never};
  std::complex<double> value;

  void fields(auto visit) { visit("value", value); }
  // By bits, since a zero's sign matters.
  bool operator==(const Scalar& other) const {
    const auto bits = [](double part) { return std::bit_cast<std::uint64_t>(part); };
    return bits(value.real()) == bits(other.value.real()) && bits(value.imag()) == bits(other.value.imag());
  }

  void infer(Site& site) const {
    site.expect(site.node.rank() == 0 && !is_integer(site.node.dtype), "one real or complex number");
  }
  std::optional<std::complex<double>> fold(const NodeView& /*view*/) const { return value; }
  int cost() const { return 0; }
  ValueId element(Elements& elements, const NodeView& /*view*/, const Indices& /*at*/) const {
    return elements.literal(value);
  }
};

}  // namespace wavefuse::core::op
