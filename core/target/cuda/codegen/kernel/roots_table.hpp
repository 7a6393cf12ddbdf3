#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ir/dtype.hpp"

namespace wavefuse::core {

// The table that device/butterfly.cuh reads for a forward round of `radix` points, after rounds of `done` points in
// all. It has a row for each root that the round uses, and a column for each of those points.
std::vector<std::byte> roots_table(std::int64_t radix, std::int64_t done, DType dtype);

}  // namespace wavefuse::core
