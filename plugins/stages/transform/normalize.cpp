#include <cmath>
#include <string>

#include "stages/transform/transform.hpp"

namespace wavefuse::plugins {

struct Normalize {
  static constexpr auto doc = "Divide by a transform's point count, by the whole array's peak or RMS, or by a number.";
  Param<Value> by{"by",
                  "n",
                  "n, sqrt_n, peak, rms or a number. n is the point count of the frequency axes, else of the nearest "
                  "inverse upstream.",
                  {.primary = true, .choices = {"n", "sqrt_n", "peak", "rms"}}};

  Array operator()(Array x) const { return with_quantity(scaled(x), x.quantity()); }

  Array scaled(Array x) const {
    if (!by.is_text()) {
      if (by.as<double>("by") == 0) fail("'normalize' cannot divide by 0", "", "by");
      return x / by.as<double>("by");
    }
    const auto word = by.as<std::string>("by");
    if (word == "n" || word == "sqrt_n") return x * (1 / (word == "n" ? points(x) : std::sqrt(points(x))));
    const Array level = word == "peak" ? amax(abs(x), all_axes(x)) : sqrt(mean(abs2(x), all_axes(x)));
    return x / where(level == 0, 1, level);  // silence stays silent
  }

  static double points(Array x) {
    const Axes axes = frequency_axes(x);
    double count = axes.empty() ? static_cast<double>(x.inverse_points()) : 1;
    for (const int axis : axes) count *= static_cast<double>(x.axis(axis).transform_length);
    if (count == 0) {
      fail(text("'normalize' has no point count to divide by: ", x.describe(), ", and comes from no transform"),
           "put it after a transform, or write 'normalize: peak', 'normalize: rms' or a number");
    }
    return count;
  }
};
WAVEFUSE_PLUGIN(stage<Normalize>("normalize"))

}  // namespace wavefuse::plugins
