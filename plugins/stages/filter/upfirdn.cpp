#include "stages/common/shapes.hpp"
#include "stages/filter/taps.hpp"

namespace wavefuse::plugins {

struct Upfirdn {
  static constexpr auto doc =
      "Insert zeros, filter and drop samples, scipy.signal.upfirdn. Taps are `h` or a second input.";
  Param<optional<std::vector<std::complex<double>>>> h{"h", {}, "The impulse response."};
  Param<int64_t> up{"up", 1, "The factor to multiply the rate by.", {.min = 1, .max = 1e7}};
  Param<int64_t> down{"down", 1, "The factor to divide the rate by.", {.min = 1, .max = 1e7}};
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x, optional<Array> given) const {
    if (given.has_value() == h.has_value()) {
      fail("'upfirdn' needs either 'h' or a second input", "write 'upfirdn: {in: [signal, taps], up: 3}'");
    }
    const Array taps = given ? *given : listed_taps(*h, "h");
    return convolve(x, taps.rank() == 1 ? along(taps, x, axis) : taps, {x.resolve(axis) - x.rank()}, up, down);
  }
};
WAVEFUSE_PLUGIN(stage<Upfirdn>("upfirdn"))

}  // namespace wavefuse::plugins
