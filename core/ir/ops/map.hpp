#pragma once

#include "ir/functions.hpp"
#include "ir/ops/scalar.hpp"

namespace wavefuse::core::op {

// An elementwise function of arguments that broadcast. A cast gives the dtype that was asked for.
struct Map {
  static constexpr Traits traits{"map", Role::map, Pieces::alike};
  ScalarOp op;

  void fields(auto visit) { visit("op", function_of(op).name); }
  bool operator==(const Map&) const = default;

  void infer(Site& site) const {
    const ScalarFunction function = function_of(op);
    site.expect(std::ssize(site.node.args) == function.arity, "its function's number of arguments");
    if (op == ScalarOp::cast) {
      const DType asked = site.node.dtype;
      site.expect(is_complex(asked) || !is_complex(site.arg(0).dtype), "a complex result for a complex argument");
      site.take_type(site.arg(0));
      site.node.dtype = asked;
      return;
    }
    const bool wide = is_double(site.arg(0).dtype);
    bool complex = function.gives == ScalarFunction::Gives::complex;
    for (const NodeId id : site.node.args) {
      const DType dtype = site.graph[id].dtype;
      site.expect(!is_integer(dtype) && is_double(dtype) == wide, "floating arguments of one precision");
      complex = complex || (function.gives == ScalarFunction::Gives::alike && is_complex(dtype));
    }
    site.broadcast_arguments();
    site.node.dtype = floating_type(complex, wide);
  }

  void gradient(Backward& back) const { pull_through_function(back, op); }

  std::optional<std::complex<double>> fold(const NodeView& view) const {
    std::vector<std::complex<double>> values;
    for (const NodeId id : view.node.args) {
      const auto* literal = view.graph[id].as<Scalar>();
      if (literal == nullptr) return std::nullopt;
      values.push_back(literal->value);
    }
    return core::fold(op, values, view.node.dtype);
  }

  int cost() const { return function_of(op).cost; }

  ValueId element(Elements& elements, const NodeView& view, const Indices& at) const {
    std::vector<ValueId> values;
    for (std::size_t i = 0; i < view.node.args.size(); i++)
      values.push_back(elements.argument(i, view.broadcast_at(i, at)));
    return elements.apply(op, std::move(values));
  }

  std::optional<Links> links(const NodeView& view, int axis) const { return view.broadcasting(axis); }
};

}  // namespace wavefuse::core::op
