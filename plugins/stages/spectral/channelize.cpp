#include "stages/common/shapes.hpp"
#include "stages/common/windowed_sinc.hpp"

namespace wavefuse::plugins {

struct Channelize {
  static constexpr auto doc = "A polyphase filter bank. The time axis becomes (time, channels), in the order of `fft`.";
  Param<int64_t> channels{"channels",
                          required,
                          "The number of channels, which is also the hop.",
                          {.primary = true, .min = 2, .max = 1 << 24}};
  Param<int64_t> taps{"taps_per_channel", 8, "The prototype filter's length, in hops.", {.min = 1, .max = 1024}};
  Param<Value> window{"window", "hamming", "The prototype filter's window.", window_options()};
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x) const {
    const int within = x.resolve(axis) + 1;
    const Array frames = frame(x, axis, channels * taps, channels);
    const WindowedSinc prototype{channels * taps, 0, 1 / static_cast<double>(channels), {window, "window"}};
    const Array branches =
        regroup(frames * along(prototype.taps(0, prototype.count), frames, within), within, 1, {taps, channels});
    return fft(with_axis(squeeze(sum(branches, {within}), {within}), within, frames.axis(within)), {within});
  }
};
WAVEFUSE_PLUGIN(stage<Channelize>("channelize"))

}  // namespace wavefuse::plugins
