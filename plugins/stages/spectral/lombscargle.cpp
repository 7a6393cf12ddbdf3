#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct Lombscargle {
  static constexpr auto doc =
      "The periodogram of unevenly spaced samples, scipy.signal.lombscargle. The inputs are times, values, and angular "
      "frequencies. The samples lie along the last axis.";
  Param<bool> precenter{"precenter", false, "Subtract the values' mean first."};
  Param<bool> normalize{"normalize", false, "Divide by half the sum of the values' squares."};

  Array operator()(Array times, Array values, Array frequencies) const {
    for (const Array x : {times, values, frequencies}) require_real(x, "lombscargle", "");
    if (frequencies.rank() != 1) fail(text("the frequencies must be a list, but ", frequencies.describe()));
    const int64_t count = values.size(-1).value();
    if (times.size(-1).value() != count) {
      fail(text("'lombscargle' needs a time for each value, but ", times.describe(), " and ", values.describe()));
    }
    const auto row = [&](Array x) { return regroup(with_axis(widened(x), -1, Axis()), -1, 1, {1, count}); };
    const Array y = precenter ? row(values) - mean(row(values), {-1}) : row(values);
    const Array phase = reshape(widened(frequencies), {frequencies.size(0), 1}) * row(times);
    const Array wave = complex(cos(phase), sin(phase));

    // Half the angle of this sum is the shift that makes the sine and cosine orthogonal over the times.
    const Array doubled = sum(wave * wave, {-1});
    const Array shift = angle(doubled) / -2;
    const Array fit = sum(wave * y, {-1}) * complex(cos(shift), sin(shift));
    // At frequency 0, or at the Nyquist frequency of even samples, the sine is 0 throughout and fits nothing.
    const Array sines = count - abs(doubled);
    Array power = abs2(real(fit)) / (count + abs(doubled)) +
                  where(sines > 1e-14 * static_cast<double>(count), abs2(imag(fit)) / sines, 0);
    if (normalize) power = 2 * power / sum(y * y, {-1});
    return with_quantity(cast(squeeze(power, {-1}), real_type(values.dtype())), Quantity::power);
  }
};
WAVEFUSE_PLUGIN(stage<Lombscargle>("lombscargle"))

}  // namespace wavefuse::plugins
