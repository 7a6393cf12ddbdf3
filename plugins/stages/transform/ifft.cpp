#include <algorithm>
#include <string>

#include "stages/transform/transform.hpp"

namespace wavefuse::plugins {

struct InverseTransform {
  Param<optional<Axes>> axes{
      "axes", {}, "The axes to transform. The default is the frequency axes.", {.primary = true}};
  Param<optional<Sizes>> n{"n", {}, "The result's length along each axis.", {.min = 1}};
  Param<optional<std::string>> norm{
      "norm", {}, "As in SciPy, or none for no scaling. The default is the forward transform's.", norm_options()};

  // Pads or crops the spectrum, and scales the result. `real_axis` is a position in `over`, or -1.
  Array apply(Array x, Axes over, int real_axis) const {
    check_lengths(n, over);
    double divisor = 1;
    int64_t real_length = 0;
    for (int i = 0; i < static_cast<int>(over.size()); ++i) {
      const Axis info = x.axis(over[i]);
      int64_t length = n ? n->at(i) : x.size(over[i]).value();
      if (i == real_axis) {
        if (!n) length = info.frequency != 0 ? info.transform_length : 2 * (length - 1);
        if (length < 1) fail(text("'irfft' needs 'n' for fewer than two bins: ", x.describe()));
        real_length = length;
      }
      const int64_t bins = i == real_axis ? length / 2 + 1 : length;
      x = n ? resized_as_asked(x, over[i], bins) : resize(x, over[i], bins);
      // Bins that say nothing of their spacing give samples at the default step.
      if (info.frequency == 0 && info.stated == 0) {
        Axis cycles;
        cycles.step = 1 / static_cast<double>(length);
        x = with_axis(x, over[i], cycles);
      }
      divisor *= norm_divisor(norm ? norm_named(*norm) : info.norm, true, length);
    }
    if (real_axis < 0) return divided(ifft(x, over), divisor);
    std::rotate(over.begin() + real_axis, over.begin() + real_axis + 1, over.end());
    return divided(irfft(x, over, real_length), divisor);
  }
};

struct Ifft : InverseTransform {
  static constexpr auto doc =
      "The inverse transform, scipy.fft.ifftn. With no norm it is not divided by the point count.";

  Array operator()(Array x) const { return apply(x, spectrum_axes(x, axes, "ifft"), -1); }
};

struct Irfft : InverseTransform {
  static constexpr auto doc =
      "The inverse of `rfft`, scipy.fft.irfftn. The real axis is the one-sided one, else the last listed.";

  Array operator()(Array x) const {
    const Axes over = spectrum_axes(x, axes, "irfft");
    auto real = std::find_if(over.rbegin(), over.rend(), [&](int axis) { return x.axis(axis).one_sided != 0; });
    if (real == over.rend()) real = over.rbegin();
    return apply(x, over, static_cast<int>(over.rend() - real) - 1);
  }
};
WAVEFUSE_PLUGIN(stage<Ifft>("ifft"), stage<Irfft>("irfft"))

}  // namespace wavefuse::plugins
