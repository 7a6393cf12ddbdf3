// Counts, indices and time stamps are exact in float32 only up to 2^24.
#pragma once

#include <string>

#include "ir/graph.hpp"

namespace wavefuse::core {

// Whether it is a whole number that float32 would round.
bool rounds_in_single(double value);
// Whether a value is made of literals and indices, is whole, and may hold such a number.
bool rounds_in_single(const Graph& graph, NodeId id);
// `cure` is what to type.
std::string rounding_warning(std::string_view cure);

}  // namespace wavefuse::core
