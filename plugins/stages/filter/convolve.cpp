#include <algorithm>
#include <string>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct SlidingProduct {
  Param<std::string> mode{
      "mode",
      "full",
      "full; same, the middle part as long as the first input; or valid, where they overlap wholly.",
      {.choices = {"full", "same", "valid"}}};
  Param<Axes> axes{"axes", {-1}, "The axes to slide along. The others broadcast."};

  // Counted from the end, so that they mean the same in inputs of different ranks.
  Axes trailing_axes(Array a, Array b) const {
    const Array larger = a.rank() >= b.rank() ? a : b;
    Axes over = larger.resolve(axes);
    for (int& axis : over) axis -= larger.rank();
    return over;
  }

  Array cropped(Array full, Array a, Array b) const {
    bool a_longer = false;
    bool b_longer = false;
    for (const int axis : trailing_axes(a, b)) {
      const Extent m = a.size(axis);
      const Extent n = b.size(axis);
      if (mode == "same") full = slice(full, axis, (n - 1) / 2, m);
      if (mode != "valid") continue;
      // A signal of unknown length is taken to be the longer one.
      const bool b_fits = !m.known() || (n.known() && n.value() <= m.value());
      full = b_fits ? slice(full, axis, n - 1, m - n + 1) : slice(full, axis, m - 1, n - m + 1);
      a_longer = a_longer || (b_fits && (!m.known() || m.value() > n.value()));
      b_longer = b_longer || !b_fits;
    }
    if (a_longer && b_longer)
      fail("for mode 'valid', one input must be at least as long as the other along every axis", "", "mode");
    return full;
  }
};

struct Convolve : SlidingProduct {
  static constexpr auto doc =
      "Convolve two inputs, scipy.signal.fftconvolve. It runs directly or by transforms, whichever costs less.";

  Array operator()(Array a, Array b) const { return cropped(convolve(a, b, trailing_axes(a, b)), a, b); }
};

struct Correlate : SlidingProduct {
  static constexpr auto doc =
      "Cross-correlate two inputs: convolve with the second reversed and conjugated. The axes give lags.";

  Array operator()(Array a, Array b) const {
    const Axes over = trailing_axes(a, b);
    Array backwards = conj(b);
    for (const int axis : over) backwards = reversed(backwards, axis);
    Array full = convolve(a, backwards, over);
    for (const int axis : over) {
      const Axis time = full.axis(axis);
      Axis lags(time.step, time.unit);
      lags.stated = time.stated;
      lags.origin = -time.step * static_cast<double>(b.size(axis).value() - 1);
      full = with_axis(full, axis, lags);
    }
    return cropped(full, a, b);
  }
};
WAVEFUSE_PLUGIN(stage<Convolve>("convolve"), stage<Correlate>("correlate"))

}  // namespace wavefuse::plugins
