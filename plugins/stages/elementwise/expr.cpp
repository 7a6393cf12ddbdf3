#include "plugin.hpp"

namespace wavefuse::plugins {

struct Expr {
  static constexpr auto doc = "Evaluate a formula for each element. `_` is the input, and named values may be used.";
  Param<Formula> source{
      "formula", required, "Arithmetic as in Python, with `index`, `coord` and `size`.", {.primary = true}};

  Array operator()(Array x) const { return formula(source, x); }
};
WAVEFUSE_PLUGIN(stage<Expr>("expr"))

}  // namespace wavefuse::plugins
