#pragma once

#include "plan/plan.hpp"

namespace wavefuse::core {

// Whether consecutive batch rows lie side by side in memory, so that a block should take several.
enum class Neighbours : std::uint8_t {
  apart,
  in_a_table,  // only in something that is read through the cache, such as a filter
  in_the_data
};

// Merges, splits and reorders the batch loops, so that rows in C order make good use of sectors and of the cache.
Neighbours order_batch(const Plan& plan, Kernel& kernel);

}  // namespace wavefuse::core
