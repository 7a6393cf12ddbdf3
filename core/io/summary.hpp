#pragma once

#include <limits>

#include "ir/dtype.hpp"
#include "plan/memory.hpp"

namespace wavefuse::core {

// What an output's summary line tells.
struct Summary {
  // Over the finite values, or their magnitudes if complex. With none, low is above high.
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  std::int64_t nans = 0;
  std::int64_t infinities = 0;

  void add(DType dtype, ConstHostSpan data);
  void add(const Summary& other);
};

}  // namespace wavefuse::core
