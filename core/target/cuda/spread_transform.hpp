#pragma once

#include "plan/spread.hpp"

namespace wavefuse::core::cuda {

// Through cuFFT's multi-GPU interface. See Spreader.
std::unique_ptr<SpreadTransform> spread_transform(const std::vector<int>& devices, const SpreadShape& shape);

}  // namespace wavefuse::core::cuda
