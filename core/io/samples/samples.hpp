// Reading and converting samples in host memory.
#pragma once

#include "frontend/config/number.hpp"
#include "ir/dtype.hpp"
#include "plan/host_buffer.hpp"

namespace wavefuse::core {

template <class Part>
std::span<const Part> parts_of(ConstHostSpan bytes) {
  return {reinterpret_cast<const Part*>(bytes.data()), bytes.size() / sizeof(Part)};
}

Number number_at(DType dtype, ConstHostSpan data, std::size_t index);

// Writes each part of `from` to `to` as part / scale + offset. To integers it rounds half to even and saturates, and
// NaN gives 0. Returns how many parts saturated.
std::int64_t convert_parts(DType from_type, ConstHostSpan from, DType to_type, HostSpan to, double scale = 1,
                           double offset = 0);

}  // namespace wavefuse::core
