#include <string>

#include "stages/common/windowed_sinc.hpp"
#include "stages/filter/digital_filter.hpp"
#include "stages/filter/zero_phase.hpp"

namespace wavefuse::plugins {

struct Decimate {
  static constexpr auto doc = "Filter against aliasing and keep one sample in `q`, scipy.signal.decimate.";
  Param<int64_t> q{"q", required, "The factor to divide the rate by.", {.primary = true, .min = 1, .max = 1e6}};
  Param<optional<int64_t>> n{
      "n", {}, "The filter's order. The default is 8, or 20 * q for fir.", {.min = 1, .max = 1e8}};
  Param<std::string> ftype{
      "ftype", "iir", "A Chebyshev filter, or one with a Hamming window.", {.choices = {"iir", "fir"}}};
  Param<bool> zero_phase{"zero_phase", true, "Leave no delay. For iir, that cannot be done on a pipe."};
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x) const {
    const double edge = 1 / static_cast<double>(q);
    if (ftype == "fir") {
      const WindowedSinc filter{n.value_or(20 * q) + 1, 0, edge, {"hamming", "ftype"}};
      const int from_end = x.resolve(axis) - x.rank();
      const int64_t delay = zero_phase ? (filter.count - 1) / 2 : 0;
      const Array taps = along(filter.taps(0, filter.count), x, axis);
      return starting_with(convolved_from(x, taps, from_end, delay, q, x.size(axis)), x, axis);
    }
    if (n > 64) fail("a recursive filter's order can be at most 64", "", "n");
    const auto sections = DigitalFilter({0, 0.8 * edge}).sections(chebyshev1(static_cast<int>(n.value_or(8)), 0.05));
    const Array y = zero_phase ? forwards_and_back(x, axis, sections, usual_margin(sections)) : scan(x, axis, sections);
    return slice(y, axis, 0, ceil_div(x.size(axis), q), q);
  }
};
WAVEFUSE_PLUGIN(stage<Decimate>("decimate"))

}  // namespace wavefuse::plugins
