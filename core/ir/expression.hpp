#pragma once

#include "ir/builder.hpp"

namespace wavefuse::core {

// Builder::map takes this plus a named function's number, as it takes a WF_MAP_ constant.
inline constexpr int named_function_base = 1024;

// A node, with arithmetic.
struct Expression {
  Builder& builder;
  NodeId id;

  bool complex() const { return is_complex(builder[id].dtype); }
  Expression number(double value) const { return {builder, builder.scalar(value)}; }
  template <class... Others>
  Expression map(int op, Others... others) const {
    return {builder, builder.map(op, {id, operand(others).id...})};
  }
  Expression operator()(ScalarOp op) const { return map(named_function_base + static_cast<int>(op)); }
  Expression re() const { return map(WF_MAP_REAL); }
  Expression im() const { return map(WF_MAP_IMAG); }
  Expression abs() const { return map(WF_MAP_ABS); }
  Expression plus_i(Expression imaginary) const { return map(WF_MAP_COMPLEX, imaginary); }

  Expression conj() const { return map(WF_MAP_CONJ); }
  Expression where(auto then, auto otherwise) const { return map(WF_MAP_WHERE, then, otherwise); }
  Expression equals(auto other) const { return map(WF_MAP_EQUAL, other); }
  Expression operator-() const { return map(WF_MAP_NEGATE); }
  Expression operator+(auto other) const { return map(WF_MAP_ADD, other); }
  Expression operator-(auto other) const { return map(WF_MAP_SUBTRACT, other); }
  Expression operator*(auto other) const { return map(WF_MAP_MULTIPLY, other); }
  Expression operator/(auto other) const { return map(WF_MAP_DIVIDE, other); }
  Expression operator<(auto other) const { return map(WF_MAP_LESS, other); }

 private:
  static Expression operand(Expression other) { return other; }
  Expression operand(double value) const { return number(value); }
};

}  // namespace wavefuse::core
