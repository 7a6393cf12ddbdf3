#include <string>

#include "stages/transform/transform.hpp"

namespace wavefuse::plugins {

struct ForwardTransform {
  Param<Axes> axes{"axes", {-1}, "The axes to transform.", {.primary = true}};
  Param<optional<Sizes>> n{"n", {}, "A length for each axis, to pad or crop to.", {.min = 1}};
  Param<std::string> norm{"norm", "none", "As in SciPy. With none, neither direction scales.", norm_options()};

  Array apply(Array x, Array (*transform)(Array, const Axes&)) const {
    const Axes over = x.resolve(axes);
    check_lengths(n, over);
    for (std::size_t i = 0; n && i < over.size(); ++i) x = resized_as_asked(x, over[i], n->at(i));
    x = transform(x, over);
    double divisor = 1;
    for (const int axis : over) {
      Axis info = x.axis(axis);
      info.norm = norm_named(norm);
      divisor *= norm_divisor(info.norm, false, info.transform_length);
      if (info.norm != WF_NORM_NONE) x = with_axis(x, axis, info);
    }
    return divided(x, divisor);
  }
};

struct Fft : ForwardTransform {
  static constexpr auto doc = "The discrete Fourier transform, scipy.fft.fftn. It accepts real input.";

  Array operator()(Array x) const { return apply(x, fft); }
};

struct Rfft : ForwardTransform {
  static constexpr auto doc = "The transform of real input, scipy.fft.rfftn. The last listed axis becomes one-sided.";

  Array operator()(Array x) const {
    require_real(x, "rfft", "use 'fft' for complex data");
    return apply(x, rfft);
  }
};
WAVEFUSE_PLUGIN(stage<Fft>("fft"), stage<Rfft>("rfft"))

}  // namespace wavefuse::plugins
