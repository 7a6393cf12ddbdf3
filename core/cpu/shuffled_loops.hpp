#pragma once

#include "cpu/elementwise.hpp"

namespace wavefuse::core::cpu {

// The commonest operations on complex64, with their shuffles written out: the compiler's own take up to three times as
// long. Null for any other operation, and without AVX2.
ElementLoop shuffled_loop(ScalarOp op, DType result, const std::vector<DType>& args);

}  // namespace wavefuse::core::cpu
