#include <algorithm>
#include <cmath>
#include <vector>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct Cwt {
  static constexpr auto doc =
      "The wavelet transform, scipy.signal.cwt with morlet2 and widths of w * rate / (2*pi*frequency), as (frequency, "
      "time) in place of the time axis.";
  Param<optional<std::vector<double>>> listed{
      "frequencies", {}, "The wavelets' frequencies, in Hz, or in cycles a sample with no rate.", {.primary = true}};
  Param<optional<double>> fmin{"fmin", {}, "In place of a list: the first of `count` frequencies in equal ratios."};
  Param<optional<double>> fmax{"fmax", {}, "The last of them."};
  Param<optional<int>> count{"count", {}, "How many there are.", {.min = 2, .max = 65536}};
  Param<double> w{"w", 5, "Radians of the wave in one width of its envelope.", {.min = 1e-3, .max = 1e6}};
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x) const {
    const int time = x.resolve(axis);
    const Extent n = x.size(time);
    const std::vector<double> frequencies = wanted(x.axis(time));
    std::vector<double> widths;
    std::vector<double> spans;
    for (const double frequency : frequencies) {
      widths.push_back(w / (2 * pi * frequency * std::abs(x.axis(time).step)));
      spans.push_back(std::min(10 * widths.back(), n.known() ? static_cast<double>(n.value()) : HUGE_VAL));
    }
    const double longest = std::ranges::max(spans);
    if (longest > 1e9) fail(text("the longest wavelet would have ", longest, " samples"), "raise the lowest frequency");
    const int64_t reach = std::llround(std::ceil(longest)) / 2;

    Sizes column(x.rank() + 1 - time, 1);
    column[0] = std::ssize(widths);
    const Array rows = regroup(x, time, 1, {1, n});
    const Array lag = along(positions(2 * reach + 1), rows, time + 1) - reach;
    const Array full = convolve(rows, wavelets(lag, constant(widths, column), constant(spans, column)), {time + 1});
    return with_axis(with_axis(slice(full, time + 1, reach, n), time + 1, x.axis(time)), time,
                     scale_of(frequencies, x));
  }

  // Each is sampled as SciPy does: from the start of its span, which need not be a whole number.
  Array wavelets(Array lag, Array width, Array span) const {
    const Array last = -floor(-span) - 1;
    const Array place = last - floor(last / 2) - lag;
    const Array t = (place - (span - 1) / 2) / width;
    const Array envelope = where(place >= 0 && place <= last, exp(-0.5 * t * t) / sqrt(width * std::sqrt(pi)), 0);
    return complex(cos(w * t), -sin(w * t)) * envelope;
  }

  std::vector<double> wanted(const Axis& time) const {
    if (listed ? fmin || fmax || count || listed->empty() : !(fmin && fmax && count)) {
      fail("'cwt' needs either 'frequencies', or 'fmin', 'fmax' and 'count'",
           "write 'cwt: {fmin: 2, fmax: 80, count: 40}'");
    }
    std::vector<double> all = listed ? *listed : std::vector{*fmin, *fmax};
    for (const double frequency : all) {
      if (frequency > 0 && frequency * std::abs(time.step) <= 0.5 + 1e-12) continue;
      fail(text("a frequency must lie between 0 and half the sample rate, ", 0.5 / std::abs(time.step), ", but is ",
                frequency),
           time.stated != 0 ? "" : "the signal has no rate: give its input a 'rate'");
    }
    if (listed) return all;
    all.clear();
    for (int i = 0; i < *count; ++i) all.push_back(*fmin * std::pow(*fmax / *fmin, i / (*count - 1.0)));
    return all;
  }

  // An axis can hold only frequencies in equal steps.
  Axis scale_of(const std::vector<double>& frequencies, Array x) const {
    const double step = frequencies.size() > 1 ? frequencies[1] - frequencies[0] : 0;
    const auto uneven = [&](double a, double b) { return std::abs(b - a - step) > 1e-9 * std::abs(step); };
    if (step == 0 || std::ranges::adjacent_find(frequencies, uneven) != frequencies.end()) return {};
    Axis scale(step, std::string_view(x.axis(axis).unit) == "s" ? "Hz" : "");
    scale.origin = frequencies[0];
    return scale;
  }
};
WAVEFUSE_PLUGIN(stage<Cwt>("cwt"))

}  // namespace wavefuse::plugins
