// More elementwise functions, as formulas have them. wavefuse/sdk.hpp leaves this header out, so that these common
// names stay free in a plugin that has its own.
#pragma once

#include <vector>

#include "wavefuse/abi/functions.h"
#include "wavefuse/sdk/array.hpp"

namespace wavefuse::sdk {

namespace detail {

inline Array function(const char* name, const std::vector<Array>& arguments) {
  const wf_builder& host = builder();
  const auto* table = static_cast<const wf_builder_functions*>(WF_HOST_EXTENSION(&host, WF_BUILDER_FUNCTIONS));
  if (table == nullptr) fail(text("this wavefuse has no function '", name, "'"), "update wavefuse");
  Handle result{};
  check(table->map(host.reporter.context, name, handles(arguments).data(), count(arguments), &result.id));
  return Array(result);
}

}  // namespace detail

inline Array tan(Array x) { return detail::function("tan", {x}); }
inline Array tanh(Array x) { return detail::function("tanh", {x}); }
inline Array sinh(Array x) { return detail::function("sinh", {x}); }
inline Array cosh(Array x) { return detail::function("cosh", {x}); }
inline Array asin(Array x) { return detail::function("asin", {x}); }
inline Array acos(Array x) { return detail::function("acos", {x}); }
inline Array atan(Array x) { return detail::function("atan", {x}); }
inline Array log2(Array x) { return detail::function("log2", {x}); }
inline Array log1p(Array x) { return detail::function("log1p", {x}); }
inline Array expm1(Array x) { return detail::function("expm1", {x}); }
inline Array isnan(Array x) { return detail::function("isnan", {x}); }
inline Array isfinite(Array x) { return detail::function("isfinite", {x}); }
// x / abs(x), and 0 at 0.
inline Array sign(Array x) { return detail::function("sign", {x}); }
// sin(pi x) / (pi x), and 1 at 0.
inline Array sinc(Array x) { return detail::function("sinc", {x}); }

// The rest take real values only. The first two round to 16 bits, and give float32.
inline Array float16(Array x) { return detail::function("float16", {x}); }
inline Array bfloat16(Array x) { return detail::function("bfloat16", {x}); }
inline Array erf(Array x) { return detail::function("erf", {x}); }
inline Array clip(Array x, Array low, Array high) { return detail::function("clip", {x, low, high}); }

}  // namespace wavefuse::sdk
