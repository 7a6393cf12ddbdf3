#pragma once

#include <cmath>

#include "plugin.hpp"

namespace wavefuse::plugins {

// Small integers are summed in float32, which counts in ones only up to 2^24.
inline void warn_if_sum_rounds(Array x, const Axes& axes) {
  if (!is_integer(x.dtype()) || real_type(x.dtype()) != DType::float32) return;
  const bool has_sign = x.dtype() == DType::int8 || x.dtype() == DType::int16;
  double most = std::ldexp(has_sign ? 0.5 : 1, 8 * static_cast<int>(size_of(x.dtype())));
  for (const int axis : axes) most *= x.size(axis).known() ? static_cast<double>(x.size(axis).value()) : HUGE_VAL;
  if (most > 0x1p24) {
    warn(text("a sum of these ", name_of(x.dtype()),
              " values may pass 2**24, above which whole numbers are rounded to ",
              "float32: to keep it exact, put 'convert: float64' first"));
  }
}

}  // namespace wavefuse::plugins
