#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct RealToComplex {
  static constexpr auto doc = "Make values complex. A second input gives the imaginary part.";

  Array operator()(Array x, optional<Array> imaginary) const {
    if (!imaginary) return x.is_complex() ? x : cast(x, complex_type(x.dtype()));
    for (const Array part : {x, *imaginary})
      require_real(part, "real_to_complex", "give complex data as its only input");
    return complex(x, *imaginary);
  }
};
WAVEFUSE_PLUGIN(stage<RealToComplex>("real_to_complex"))

}  // namespace wavefuse::plugins
