#pragma once

#include <cmath>

#include <complex>
#include <optional>
#include <vector>

#include "graph/graph.hpp"

namespace wavefuse::core {

template <class T>
T python_modulo(T a, T b) {
  const T rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(T{0}, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

// An operation on literals, rounded to `dtype`. Nothing if the result is an integer type, which no literal has.
std::optional<std::complex<double>> fold(ScalarOp op, const std::vector<std::complex<double>>& args, DType dtype);

}  // namespace wavefuse::core
