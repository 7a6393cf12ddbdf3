// The functions that a formula can call.
#pragma once

#include "frontend/config/formula.hpp"

namespace wavefuse::core {

struct FormulaFunction {
  std::string_view name;
  int op;
  std::size_t arity = 1;
  Formula::Kind kind = Formula::Kind::map;
};

const std::vector<FormulaFunction>& formula_functions();
// Rejects an unknown name, at `offset` in the formula.
FormulaFunction function_named(std::string_view name, int offset);

}  // namespace wavefuse::core
