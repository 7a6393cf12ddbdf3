#include "stages/spectral/mel.hpp"

#include <string>

namespace wavefuse::plugins {

inline bool is_one_sided(const Axis& info) { return info.one_sided != 0; }

struct Mel : MelScale {
  static constexpr auto doc = "Sum a one-sided frequency axis into mel bands, with the weights of librosa.filters.mel.";
  Param<int> n_mels{"n_mels", 128, "The number of bands.", {.primary = true, .min = 1, .max = 65536}};
  Param<std::string> norm{
      "norm", "slaney", "Give each band an area of 1, or with none a height of 1.", {.choices = {"slaney", "none"}}};

  Array operator()(Array x) const {
    require_real(x, "mel", "use 'power' first");
    const optional<int> axis = find_axis(x, is_one_sided);
    if (!axis) {
      fail(text("'mel' needs a one-sided frequency axis, but ", x.describe(), ", and has none"),
           "use 'spectrogram' on a real signal first, or 'rfft' and 'power'");
    }
    return filtered(x, *axis, n_mels, norm == "slaney");
  }
};

struct Mfcc : MelScale {
  static constexpr auto doc =
      "Mel cepstral coefficients, librosa.feature.mfcc. A signal gives (time, coefficient). It also takes powers on a "
      "one-sided frequency axis, or the result of `mel`, with or without `db`.";
  Param<int> n_mfcc{"n_mfcc", 20, "The number of coefficients.", {.primary = true, .min = 1}};
  Param<int> dct_type{"dct_type", 2, "The kind of cosine transform.", {.min = 1, .max = 3}};
  Param<std::string> norm{"norm", "ortho", "That transform's scaling.", {.choices = {"ortho", "none"}}};
  Param<double> lifter{
      "lifter", 0, "If above 0, weight coefficient k by 1 + lifter/2 * sin(pi*(k+1)/lifter).", {.min = 0}};
  Param<double> top_db{
      "top_db", 80, "Raise levels to no more than this below the loudest of all. A pipe needs inf.", {.min = 0}};
  Param<int> n_mels{"n_mels", 128, "The number of mel bands.", {.min = 1, .max = 65536}};
  Param<int64_t> n_fft{"n_fft", 2048, "Samples in a frame of a signal.", {.min = 2, .max = 1 << 30}};
  Param<int64_t> hop_length{"hop_length", 512, "Samples from one frame to the next.", {.min = 1}};

  Array operator()(Array x) const {
    require_real(x, "mfcc", "use 'power' on a spectrum first");
    if (!find_axis(x, is_mel)) {
      if (x.quantity() == Quantity::decibel)
        fail("'mfcc' sums powers, and not decibels", "put 'db' after 'mel', or leave it out");
      if (!find_axis(x, is_one_sided)) x = powers(x);
      x = filtered(x, *find_axis(x, is_one_sided), n_mels, true);
    }
    const int axis = *find_axis(x, is_mel);
    if (x.quantity() != Quantity::decibel) {
      x = 10 * log10(max(x, 1e-10));
      if (std::isfinite(top_db)) x = max(x, amax(x, all_axes(x)) - top_db);
    }
    x = call("dct", {x}, {{"axes", axis}, {"type", int{dct_type}}, {"norm", norm == "ortho" ? "ortho" : "backward"}});
    x = with_axis(slice(x, axis, 0, std::min<int64_t>(n_mfcc, x.size(axis).value())), axis, Axis());
    return lifter > 0 ? x * (1 + lifter / 2 * sin((index(x, axis) + 1) * (pi / lifter))) : x;
  }

  // Frames are centred on every hop, with zeros beyond the signal.
  Array powers(Array x) const {
    Array frames = frame(pad(x, -1, n_fft / 2, n_fft / 2), -1, n_fft, hop_length);
    Axis middles = frames.axis(-2);
    middles.origin = x.axis(-1).origin;
    return abs2(rfft(call("window", {with_axis(frames, -2, middles)}), {-1}));
  }
};
WAVEFUSE_PLUGIN(stage<Mel>("mel"), stage<Mfcc>("mfcc"))

}  // namespace wavefuse::plugins
