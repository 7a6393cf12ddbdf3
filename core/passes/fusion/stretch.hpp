#pragma once

#include <optional>

#include "ir/index.hpp"

namespace wavefuse::core {

// The indices along an axis that one batch row reads.
struct Stretch {
  Index start;  // made of batch loops
  std::int64_t count;
};

// A stretch may reach past the ends of its axis, where it repeats them, so a read of it needs no clamp to the axis.
Index without_clamp_to(const Index& index, std::int64_t length);

// None unless the indices move together with the batch.
std::optional<Stretch> stretch_of(const std::vector<Indices>& accesses, int axis, std::int64_t length,
                                  const Variables& batch);

}  // namespace wavefuse::core
