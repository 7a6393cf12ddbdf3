#pragma once

#include "target/cpu/strips/elementwise.hpp"

namespace wavefuse::core::cpu {

// The commonest operations on complex64, with their shuffles written out: the compiler's own take up to three times as
// long. Null for any other operation, and without AVX2.
ElementLoop shuffled_loop(ScalarOp op, DType result, const std::vector<DType>& args);
// a * b * c for complex64, where c is one float32. Null without AVX2.
ElementLoop scaled_product_loop();

}  // namespace wavefuse::core::cpu
