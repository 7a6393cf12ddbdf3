// The form in which stages give the places of events.
#pragma once

#include <vector>

#include "stages/common/coordinates.hpp"
#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

inline constexpr auto coords_doc = "Give coordinates, such as seconds or Hz, in place of indices.";

inline void require_an_axis(Array x, const char* stage) {
  if (x.rank() == 0) fail(text("'", stage, "' needs an axis to search, but ", x.describe()));
}

inline Array flattened(Array x) { return x.rank() == 1 ? x : reshape(x, {-1}); }

inline Array row_of(Array events, int row) { return squeeze(slice(events, 0, row, 1), {0}); }

inline Array place_on(const Axis& axis, Array place, bool coords) {
  return coords ? coordinate(axis, place, place) : cast(place, DType::int64);
}

// From positions in the flattened x to (events), or for several axes to (rank, events).
inline Array places_in(Array x, Array flat, bool coords) {
  if (x.rank() == 1) return place_on(x.axis(0), flat, coords);
  std::vector<Array> rows;
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    const Array place = axis == 0 ? flat : flat % x.size(axis);
    rows.insert(rows.begin(), reshape(place_on(x.axis(axis), place, coords), {1, flat.size(0)}));
    if (axis > 0) flat = (flat - place) / x.size(axis);
  }
  return concat(rows, 0);
}

}  // namespace wavefuse::plugins
