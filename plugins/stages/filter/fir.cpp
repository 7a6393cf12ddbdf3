#include <algorithm>
#include <complex>
#include <vector>

#include "stages/common/windowed_sinc.hpp"
#include "stages/filter/band.hpp"
#include "stages/filter/taps.hpp"
#include "stages/filter/zero_phase.hpp"

namespace wavefuse::plugins {

struct Fir : BandParams {
  static constexpr auto doc =
      "A causal FIR filter, lfilter(taps, 1, x)[::down]. Taps are listed, designed by firwin, or a second input.";
  Param<optional<std::vector<std::complex<double>>>> taps{"taps", {}, "The impulse response."};
  Param<optional<int64_t>> numtaps{"numtaps", {}, "The length of a designed filter.", {.min = 1, .max = 1e8}};
  Param<Value> window{"window", "hamming", "The window of a designed filter.", window_options()};
  Param<int64_t> down{"down", 1, "Keep one sample in this many.", {.min = 1, .max = 1e15}};
  Param<bool> zero_phase{"zero_phase", false, "Filter forwards and backwards, as filtfilt."};

  Array operator()(Array x, optional<Array> given) const {
    if ((given ? 1 : 0) + (taps ? 1 : 0) + (numtaps ? 1 : 0) != 1 || (!numtaps && bands_given() != 0)) {
      fail("'fir' needs exactly one of: 'taps', a second input, or 'numtaps' with a band",
           "write 'fir: {numtaps: 101, lowpass: 1000}' or 'fir: {taps: [0.5, 0.5]}'");
    }
    Array response = given ? *given : taps ? listed_taps(*taps, "taps") : designed(x);
    if (response.rank() == 1) response = along(response, x, axis);
    const int from_end = x.resolve(axis) - x.rank();
    if (zero_phase) return both_ways(x, response, from_end);
    return slice(convolve(x, response, {from_end}, 1, down), from_end, 0, ceil_div(x.size(axis), down));
  }

  // The two passes are one, with the taps convolved with their reverse.
  Array both_ways(Array x, Array response, int time) const {
    const int64_t margin = numtaps.value_or(response.size(time).value()) - 1;
    const Array twice = convolve(response, reversed(response, time), {time});
    return starting_with(convolved_from(oddly_extended(x, time, margin), twice, time, 2 * margin, down, x.size(time)),
                         x, time);
  }

  Array designed(Array x) const {
    const Band pass = band(x);
    if ((highpass || bandstop) && *numtaps % 2 == 0) {
      fail(text("a ", highpass ? "high-pass" : "band-stop", " filter needs an odd number of taps"),
           text("use ", *numtaps + 1), "numtaps");
    }
    // No sample meets the taps beyond the signal's length.
    const bool cropped = *numtaps > longest_listed_table && x.size(axis).known();
    const int64_t needed = cropped ? std::clamp<int64_t>(x.size(axis).value(), 1, *numtaps) : *numtaps;
    return WindowedSinc{*numtaps, pass.low, pass.high, {window, "window"}, pass.stop}.taps(0, needed);
  }
};
WAVEFUSE_PLUGIN(stage<Fir>("fir"))

}  // namespace wavefuse::plugins
