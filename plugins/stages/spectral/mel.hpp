// librosa's bank of triangular filters on the mel scale.
#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

inline bool is_mel(const Axis& info) { return std::string_view(info.unit) == "mel"; }

// The last one that passes the test.
template <class Test>
optional<int> find_axis(Array x, const Test& test) {
  for (int axis = x.rank(); axis-- > 0;) {
    if (test(x.axis(axis))) return axis;
  }
  return std::nullopt;
}

struct MelScale {
  Param<double> fmin{"fmin", 0, "The lowest frequency, in Hz.", {.min = 0}};
  Param<optional<double>> fmax{"fmax", {}, "The highest frequency. The default is half the sample rate.", {.min = 0}};
  Param<bool> htk{"htk", false, "Use HTK's mel scale, and not Slaney's."};

  // Slaney's is linear up to 15 mel, which is 1 kHz, and then takes 27 mel for each factor of 6.4.
  double to_mel(double hz) const {
    if (htk) return 2595 * std::log10(1 + hz / 700);
    return hz < 1000 ? hz * 3 / 200 : 15 + 27 * std::log(hz / 1000) / std::log(6.4);
  }
  double to_hz(double mel) const {
    if (htk) return 700 * (std::pow(10, mel / 2595) - 1);
    return mel < 15 ? mel * 200 / 3 : 1000 * std::pow(6.4, (mel - 15) / 27);
  }

  // Replaces a one-sided frequency axis. With `unit_area`, each triangle has an area of 1, and else a height of 1.
  Array filtered(Array x, int axis, int count, bool unit_area) const {
    const Axis bins = x.axis(axis);
    if (bins.stated == 0) fail("the mel scale needs frequencies in Hz", "give the input a 'rate'");
    const double highest = fmax.value_or(std::abs(bins.step) * static_cast<double>(bins.transform_length) / 2);
    if (!(highest > fmin)) fail(text("'fmin' must be below the highest frequency, ", highest), "", "fmin");
    Axis mels((to_mel(highest) - to_mel(fmin)) / (count + 1), "mel");
    mels.origin = to_mel(fmin) + mels.step;
    std::vector<double> corners{fmin};
    for (int i = 0; i <= count; ++i) corners.push_back(to_hz(mels.coordinate(i)));
    warn_of_empty(corners, bins, x.size(axis).value());

    const Array rows = regroup(x, axis, 1, {1, x.size(axis)});
    // Each side of a triangle is a line through its foot.
    const auto side = [&](int foot) {
      std::vector<double> slopes;
      for (int i = 0; i < count; ++i)
        slopes.push_back((unit_area ? 2 / (corners[i + 2] - corners[i]) : 1) / (corners[i + 1] - corners[i + foot]));
      const Array feet = slice(constant(corners), 0, foot, count);
      return (coord(rows, axis + 1) - along(feet, rows, axis)) * along(constant(slopes), rows, axis);
    };
    const Array weights = max(min(side(0), side(2)), 0);
    return with_quantity(with_axis(squeeze(sum(rows * weights, {axis + 1}), {axis + 1}), axis, mels), x.quantity());
  }

  static void warn_of_empty(const std::vector<double>& corners, const Axis& bins, int64_t length) {
    for (std::size_t i = 0; i + 2 < corners.size(); ++i) {
      const double first = std::max(std::floor((corners[i] - bins.origin) / bins.step) + 1, 0.0);
      if (first < static_cast<double>(length) && bins.origin + first * bins.step < corners[i + 2]) continue;
      return warn("some mel filters hold no bin, and give 0: use fewer 'n_mels', a lower 'fmax' or longer transforms");
    }
  }
};

}  // namespace wavefuse::plugins
