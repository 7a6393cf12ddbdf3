#include "frontend/config/functions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/config/diagnostics.hpp"
#include "ir/named_functions.hpp"
#include "wavefuse/abi/stage.h"

namespace wavefuse::core {
namespace {

constexpr auto functions = std::to_array<FormulaFunction>({{"abs", WF_MAP_ABS},
                                                           {"abs2", WF_MAP_ABS2},
                                                           {"angle", WF_MAP_ANGLE},
                                                           {"conj", WF_MAP_CONJ},
                                                           {"real", WF_MAP_REAL},
                                                           {"imag", WF_MAP_IMAG},
                                                           {"complex", WF_MAP_COMPLEX, 2},
                                                           {"sqrt", WF_MAP_SQRT},
                                                           {"exp", WF_MAP_EXP},
                                                           {"log", WF_MAP_LOG},
                                                           {"log10", WF_MAP_LOG10},
                                                           {"sin", WF_MAP_SIN},
                                                           {"cos", WF_MAP_COS},
                                                           {"atan2", WF_MAP_ATAN2, 2},
                                                           {"hypot", WF_MAP_HYPOT, 2},
                                                           {"floor", WF_MAP_FLOOR},
                                                           {"ceil", WF_MAP_FLOOR},
                                                           {"round", WF_MAP_ROUND},
                                                           {"min", WF_MAP_MIN, 2},
                                                           {"max", WF_MAP_MAX, 2},
                                                           {"pow", WF_MAP_POWER, 2},
                                                           {"where", WF_MAP_WHERE, 3},
                                                           {"index", 0, 1, Formula::Kind::index},
                                                           {"coord", 0, 1, Formula::Kind::coord},
                                                           {"size", 0, 1, Formula::Kind::size},
                                                           {"next_fast_len", 0, 1, Formula::Kind::next_fast_len}});

// Whoever writes one of these means it, however like another function it is spelled.
constexpr std::array<std::string_view, 10> other_functions{"asinh", "acosh", "atanh", "exp2", "cot",
                                                           "cbrt",  "sum",   "mod",   "sort", "isinf"};

}  // namespace

const std::vector<FormulaFunction>& formula_functions() {
  static const auto all = [] {
    std::vector<FormulaFunction> list(functions.begin(), functions.end());
    for (const NamedFunction& function : named_functions())
      list.push_back({function.name, function.op, function.arity});
    return list;
  }();
  return all;
}

FormulaFunction function_named(std::string_view name, int offset) {
  std::vector<std::string> names;
  for (const FormulaFunction& function : formula_functions()) {
    if (function.name == name) return function;
    names.emplace_back(function.name);
  }
  const std::string all = "choose from: " + joined(names);
  const bool meant = std::count(other_functions.begin(), other_functions.end(), name) != 0;
  throw FormulaError(offset, fmt::format("unknown function '{}'", name), meant ? all : suggest(name, names, all));
}

}  // namespace wavefuse::core
