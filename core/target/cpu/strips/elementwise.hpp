// One vectorised loop for each scalar operation.
#pragma once

#include <vector>

#include "ir/graph.hpp"

namespace wavefuse::core::cpu {

// Arrays are dense, with complex parts interleaved. `out` may be exactly an argument of its own dtype.
using ElementLoop = void (*)(void* out, const void* a, const void* b, const void* c, int count);

ElementLoop element_loop(ScalarOp op, DType result, const std::vector<DType>& args);
// The same for a second argument that is one number, or null if there is no such loop.
ElementLoop element_loop_with_scalar(ScalarOp op, DType result, const std::vector<DType>& args);

}  // namespace wavefuse::core::cpu
