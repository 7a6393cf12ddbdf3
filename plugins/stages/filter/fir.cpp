#include <algorithm>
#include <complex>
#include <vector>

#include "common/shapes.hpp"
#include "common/windows.hpp"
#include "filter/band.hpp"

namespace wavefuse::plugins {

struct Fir : BandParams {
  static constexpr auto doc =
      "A causal FIR filter, lfilter(taps, 1, x)[::down]. Taps are listed, designed by firwin, or a second input.";
  Param<optional<std::vector<std::complex<double>>>> taps{"taps", {}, "The impulse response."};
  Param<optional<int64_t>> numtaps{"numtaps", {}, "The length of a designed filter.", {.min = 1, .max = 1e8}};
  Param<Value> window{"window", "hamming", "The window of a designed filter.", window_options()};
  Param<int64_t> down{"down", 1, "Keep one sample in this many.", {.min = 1, .max = 1e15}};

  Array operator()(Array x, optional<Array> given) const {
    if ((given ? 1 : 0) + (taps ? 1 : 0) + (numtaps ? 1 : 0) != 1 || (!numtaps && bands_given() != 0)) {
      fail("'fir' needs exactly one of: 'taps', a second input, or 'numtaps' with a band",
           "write 'fir: {numtaps: 101, lowpass: 1000}' or 'fir: {taps: [0.5, 0.5]}'");
    }
    Array response = given ? *given : taps ? listed() : designed(x);
    if (response.rank() == 1) response = along(response, x, axis);
    const int from_end = x.resolve(axis) - x.rank();
    return slice(convolve(x, response, {from_end}, 1, down), from_end, 0, ceil_div(x.size(axis), down));
  }

  Array listed() const {
    if (taps->empty()) fail("'taps' is empty", "", "taps");
    const bool is_real = std::all_of(taps->begin(), taps->end(), [](auto tap) { return tap.imag() == 0; });
    return is_real ? real(constant(*taps)) : constant(*taps);
  }

  Array designed(Array x) const {
    const Band pass = band(x);
    if (highpass && *numtaps % 2 == 0) {
      fail("a high-pass filter needs an odd number of taps", text("use ", *numtaps + 1), "numtaps");
    }
    return constant(windowed_sinc(*numtaps, pass.low, pass.high, WindowShape(window, "window")));
  }
};
WAVEFUSE_PLUGIN(stage<Fir>("fir"))

}  // namespace wavefuse::plugins
