// What each kind of instruction does to a strip.
#pragma once

#include <functional>

#include "target/cpu/strips/strip_index.hpp"

namespace wavefuse::core::cpu {

// Returns where the result lies: at `out`, which has room for the strip, or in memory that already held it.
using Operation = std::function<const std::byte*(const Frame& frame, Block strip, std::byte* out)>;
// Writes a strip of values, but only where the mask is set, if there is one.
using Writer = std::function<void(const Frame& frame, Block strip, const std::byte* values, const bool* mask)>;

Operation scalar_operation(std::complex<double> value, DType dtype);
Operation position_operation(StripIndex index);
Operation twiddle_operation(StripIndex row, StripIndex column, std::int64_t n, DType dtype);
// With `borrow`, a dense strip is used where it lies.
Operation load_operation(BufferId buffer, StripIndex offset, DType dtype, bool borrow);
Operation select_operation(StripIndex index, std::int64_t count, ValueId inside, ValueId outside, DType dtype);
// Repeats one element.
Operation spread_operation(ValueId value, DType dtype);

Writer store_writer(const Nest& nest, StripIndex offset, DType dtype);

}  // namespace wavefuse::core::cpu
