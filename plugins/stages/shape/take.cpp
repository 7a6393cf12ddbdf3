#include <cmath>
#include <string>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct Take {
  static constexpr auto doc =
      "The first input's elements at the indices in the second, numpy.take. Negative indices count from the end.";
  Param<optional<int>> axis{"axis", {}, "The axis to index. The default is the flattened input."};
  Param<std::string> mode{"mode",
                          "fill",
                          "For an index outside: fill gives NaN, or 0 among integers. Fractions are rounded down.",
                          {.choices = {"fill", "clip", "wrap"}}};

  Array operator()(Array values, Array indices) const {
    if (indices.is_complex()) fail(text("indices must be real, but ", indices.describe()));
    if (!axis) values = reshape(values, {-1});
    const int along = values.resolve(axis.value_or(0));
    const int64_t n = values.size(along).value();
    const Array place = is_integer(indices.dtype()) ? widened(indices) : floor(widened(indices));
    if (mode != "fill" || n == 0) return gather(values, mode == "wrap" ? place % n : place, along);
    const Array inside = abs(place + 0.5) < n;
    const Array from_start = where(place < 0, place + n, place);
    if (is_integer(values.dtype())) return gather(pad(values, along, 0, 1), where(inside, from_start, n), along);
    Shape spread = indices.shape();
    spread.resize(spread.size() + values.rank() - along - 1, 1);
    const Array found = cast(reshape(inside, spread), real_type(values.dtype()));
    return with_quantity(where(found, gather(values, from_start, along), NAN), values.quantity());
  }
};
WAVEFUSE_PLUGIN(stage<Take>("take"))

}  // namespace wavefuse::plugins
