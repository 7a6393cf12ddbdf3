#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "graph/graph.hpp"

namespace wavefuse::core {

// An operation on literals, rounded to `dtype`. Nothing if the result is an integer type, which no literal has.
std::optional<std::complex<double>> fold(ScalarOp op, const std::vector<std::complex<double>>& args, DType dtype);

}  // namespace wavefuse::core
