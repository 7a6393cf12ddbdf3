// Stages that use the SDK's events as no built-in stage does.
#include "wavefuse/sdk.hpp"

namespace {

using namespace wavefuse::sdk;  // NOLINT(google-build-using-namespace)

struct Keep {
  static constexpr auto doc = "The values where a formula of them holds, and their places.";
  Param<Formula> when{"when", required, "The formula, which must have one axis.", {.primary = true}};

  std::array<Array, 2> operator()(Array x, std::optional<Array> by) const {
    const Array keep = formula(when, by.value_or(x));
    return {compact(x, keep), compact(index(keep, 0), keep)};
  }
};

struct Circle {
  static constexpr auto doc = "Compacts a value that depends on its own events.";

  Array operator()(Array x) const { return compact(x - sum(compact(x, x), {0}), x); }
};

}  // namespace

WAVEFUSE_PLUGIN(stage<Keep>("keep"), stage<Circle>("circle"))
