// Loops whose rows are independent, and so can be run a few rows at a time.
#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core {

inline constexpr int shared_by_rows = -1;

// For each node of a loop's body, the axis along which it has the rows that the first result has along `axis`, or
// shared_by_rows. None if one row's rounds read another's.
std::optional<std::vector<int>> find_row_axes(const Node& loop, int axis);

// The body for `count` rows.
Graph with_rows(const Graph& body, const std::vector<int>& row_axes, std::int64_t count, Placement& placement);

}  // namespace wavefuse::core
