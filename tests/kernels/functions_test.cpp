#include <doctest/doctest.h>

#include "kernels/graphs.hpp"

namespace wavefuse::core::test {
namespace {

TEST_CASE("each named function is computed in both precisions") {
  for (const DType dtype : {DType::float32, DType::float64}) check(functions_graph(dtype));
}

}  // namespace
}  // namespace wavefuse::core::test
