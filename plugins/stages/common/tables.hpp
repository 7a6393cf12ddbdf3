// Tables of a function of the index, such as windows and taps. The function takes a double or an Array.
#pragma once

#include <vector>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

// Up to this length a table is worked out at once. A longer one is described, so that it counts against the cap on
// memory, and can be made in pieces.
inline constexpr int64_t longest_listed_table = int64_t{1} << 17;

using sdk::where;
inline double where(bool condition, double yes, double no) { return condition ? yes : no; }

// Either way it takes the precision of the array that it meets.
template <class Function>
Array tabulate(int64_t length, const Function& function) {
  if (length > longest_listed_table) return broadcast(function(positions(length)), {length});
  std::vector<double> table(length);
  for (int64_t i = 0; i < length; ++i) table[i] = function(static_cast<double>(i));
  return constant(table);
}

// The sum of such a table, which is never stored.
template <class Function>
Array total_of(int64_t length, const Function& function) {
  if (length > longest_listed_table) return reshape(sum(tabulate(length, function), {0}), {});
  double total = 0;
  for (int64_t i = 0; i < length; ++i) total += function(static_cast<double>(i));
  return total;
}

}  // namespace wavefuse::plugins
