#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "stages/common/edges.hpp"

namespace wavefuse::plugins {

struct Savgol {
  static constexpr auto doc = "Smooth or differentiate by fitting polynomials, scipy.signal.savgol_filter.";
  Param<int64_t> length{"window_length", required, "Samples in each fit.", {.primary = true, .min = 1, .max = 100001}};
  Param<int> degree{"polyorder", required, "The polynomials' degree.", {.min = 0, .max = 32}};
  Param<int> deriv{"deriv", 0, "Which derivative to give.", {.min = 0, .max = 32}};
  Param<double> delta{"delta", 1, "The distance between samples, for a derivative."};
  Param<std::string> mode{"mode",
                          "interp",
                          "How the ends are continued. With interp, the first and last fits give them.",
                          {.choices = {"interp", "mirror", "nearest", "constant", "wrap"}}};
  Param<double> cval{"cval", 0, "The value beyond the ends, for constant."};
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x) const {
    if (degree >= length) fail("'polyorder' must be less than 'window_length'", "", "polyorder");
    if (delta == 0) fail("'delta' cannot be 0", "", "delta");
    x = cast(x, computing_type(x));
    const Extent n = x.size(axis);
    if (mode != "interp") return with_axis(fitted(continued(x), length - 1, n), axis, x.axis(axis));
    if (n.known() && n.value() < length) {
      fail(text("'window_length' is ", int64_t{length}, ", but ", x.describe()), "shorten it, or write 'mode: nearest'",
           "window_length");
    }
    const int64_t half = length / 2;
    const Array head = from_one_fit(slice(x, axis, 0, length), 0);
    const Array tail = from_one_fit(slice(x, axis, n - length, length), length - half);
    return joined({head, fitted(x, 2 * half, n - 2 * half), tail}, axis, x.axis(axis));
  }

  Array continued(Array x) const {
    const int64_t before = (length - 1) / 2;
    if (mode == "constant") return padded_with(x, axis, before, length / 2, double{cval});
    return extended(x, axis, before, length / 2,
                    mode == "mirror" ? Edge::reflect
                    : mode == "wrap" ? Edge::wrap
                                     : Edge::edge);
  }

  // A derivative, at a place in the window, of each of Gram's polynomials, which are orthonormal over its samples.
  std::vector<double> basis_at(double place, int derivative) const {
    const auto width = static_cast<double>(length);
    const auto weight = [&](double k) { return k / 2 * std::sqrt((width * width - k * k) / (4 * k * k - 1)); };
    std::vector<double> lower(degree + 1);
    for (int d = 0; d <= derivative; ++d) {
      std::vector<double> values{d == 0 ? 1 / std::sqrt(width) : 0};
      for (int k = 0; k < degree; ++k) {
        const double earlier = k > 0 ? weight(k) * values[k - 1] : 0;
        values.push_back(((place - (width - 1) / 2) * values[k] + d * lower[k] - earlier) / weight(k + 1));
      }
      lower = std::move(values);
    }
    for (double& value : lower) value /= std::pow(delta, derivative);
    return lower;
  }

  // The middles of the fits that end at `count` samples from `first`.
  Array fitted(Array x, int64_t first, Extent count) const {
    const std::vector<double> middle = basis_at(static_cast<double>(length - 1) / 2, deriv);
    std::vector<double> taps;
    for (int64_t i = length; i-- > 0;) {
      taps.push_back(
          std::inner_product(middle.begin(), middle.end(), basis_at(static_cast<double>(i), 0).begin(), 0.0));
    }
    return slice(convolve(x, along(constant(taps), x, axis), {axis}), axis, first, count);
  }

  // The fit to one window, at half a window of places from `first`.
  Array from_one_fit(Array window, int64_t first) const {
    const int time = window.resolve(axis);
    const auto table = [&](int64_t start, int64_t count, int derivative) {
      std::vector<double> rows;
      for (int64_t i = start; i < start + count; ++i) {
        for (const double value : basis_at(static_cast<double>(i), derivative)) rows.push_back(value);
      }
      Sizes shape(window.rank() + 1 - time, 1);
      shape[0] = count;
      shape[1] = degree + 1;
      return constant(rows, shape);
    };
    const Array shares = sum(regroup(widened(window), time, 1, {length, 1}) * table(0, length, 0), {time});
    return cast(squeeze(sum(shares * table(first, length / 2, deriv), {time + 1}), {time + 1}), window.dtype());
  }
};
WAVEFUSE_PLUGIN(stage<Savgol>("savgol"))

}  // namespace wavefuse::plugins
