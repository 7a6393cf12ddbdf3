#pragma once

#include <cstdint>
#include <vector>

#include "ir/graph.hpp"

namespace wavefuse::core::cpu {

// The transform of one tile, in scratch memory.
struct TileTransform {
  // Strides are in elements of the input and of the output.
  struct Dimension {
    std::int64_t length;
    std::int64_t input_stride;
    std::int64_t output_stride;
  };

  FftKind kind = FftKind::forward;
  bool wide = false;
  std::vector<Dimension> axes;  // a real transform's real axis is the last
  std::vector<Dimension> batch;
  bool in_place = false;
  std::int64_t bytes = 0;  // enough for the input, and for the output
  bool real_rows = false;  // the real values are packed at the start of the complex rows of the last axis, in place
};

}  // namespace wavefuse::core::cpu
