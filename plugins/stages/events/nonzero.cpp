#include "stages/events/places.hpp"

namespace wavefuse::plugins {

struct Nonzero {
  static constexpr auto doc =
      "The places of the values that are not zero, as numpy.nonzero: (events) for one axis, and else (rank, events) in "
      "C order.";
  Param<bool> coords{"coords", false, coords_doc};

  Array operator()(Array x) const {
    require_an_axis(x, "nonzero");
    const Array keep = flattened(x.is_complex() ? x != 0 : x);
    return places_in(x, compact(index(keep, 0), keep), coords);
  }
};
WAVEFUSE_PLUGIN(stage<Nonzero>("nonzero"))

}  // namespace wavefuse::plugins
