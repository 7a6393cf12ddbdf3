// scipy.signal.get_window, and the filters that scipy.signal.firwin makes with it.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "common/plugin.hpp"

namespace wavefuse::plugins {

inline ParamOptions window_options(bool primary = false) {
  return {.primary = primary,
          .choices = {"hann", "hamming", "blackman", "blackmanharris", "flattop", "boxcar", "kaiser", "tukey"}};
}

class WindowShape {
 public:
  // `kind` is a name, or [name, number], from the config key `parameter`.
  WindowShape(const Value& kind, const char* parameter) {
    const std::vector<Value> parts = kind.is_list() ? kind.items() : std::vector{kind};
    if (!parts.empty() && parts[0].is_text()) name_ = parts[0].as<std::string>(parameter);
    terms_ = cosine_terms(name_);
    const bool valid = name_ == "kaiser"  ? parts.size() == 2
                       : name_ == "tukey" ? parts.size() <= 2
                                          : !terms_.empty() && parts.size() == 1;
    if (!valid) {
      fail(text("'", parameter, "' does not describe a window"),
           "use hann, hamming, blackman, blackmanharris, flattop, boxcar, [kaiser, beta] or [tukey, alpha]", parameter);
    }
    if (parts.size() == 2) shape_ = parts[1].as<double>(parameter);
    if (name_ == "kaiser" && !std::isfinite(peak_ = std::cyl_bessel_i(0.0, std::abs(shape_)))) {
      fail(text("a Kaiser window with a beta of ", shape_, " overflows"), "usual values are 2 to 20", parameter);
    }
  }

  std::vector<double> values(int64_t length, bool symmetric) const {
    std::vector<double> table(length, 1.0);
    const int64_t span = symmetric ? length - 1 : length;
    for (int64_t i = 0; length > 1 && i < length; ++i) {
      table[i] = i > span - i ? table[span - i] : at(static_cast<double>(i) / static_cast<double>(span));
    }
    return table;
  }

 private:
  static std::vector<double> cosine_terms(const std::string& name) {
    if (name == "boxcar") return {1};
    if (name == "hann") return {0.5, -0.5};
    if (name == "hamming") return {0.54, -0.46};
    if (name == "blackman") return {0.42, -0.5, 0.08};
    if (name == "blackmanharris") return {0.35875, -0.48829, 0.14128, -0.01168};
    if (name == "flattop") return {0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368};
    return {};
  }

  // `position` runs from 0 at the edge to 1/2 at the middle.
  double at(double position) const {
    if (name_ == "kaiser") {
      return std::cyl_bessel_i(0.0, 2 * std::abs(shape_) * std::sqrt(position * (1 - position))) / peak_;
    }
    if (name_ == "tukey") {
      const double taper = std::min(shape_, 1.0);
      return 2 * position >= taper ? 1 : 0.5 - 0.5 * std::cos(2 * pi * position / taper);
    }
    double value = 0;
    for (std::size_t k = 0; k < terms_.size(); ++k) {
      value += terms_[k] * std::cos(2 * pi * static_cast<double>(k) * position);
    }
    return value;
  }

  std::string name_;
  std::vector<double> terms_;
  double shape_ = 0.5;
  double peak_ = 1;
};

// A filter that passes `low` to `high`, as fractions of the Nyquist frequency, with a gain of 1.
inline std::vector<double> windowed_sinc(int64_t count, double low, double high, const WindowShape& window) {
  std::vector<double> taps = window.values(count, true);
  const double reference = low == 0 ? 0 : high == 1 ? 1 : (low + high) / 2;
  double gain = 0;
  for (int64_t i = 0; i < count; ++i) {
    const double phase = pi * (static_cast<double>(i) - static_cast<double>(count - 1) / 2);
    taps[i] *= phase == 0 ? high - low : (std::sin(high * phase) - std::sin(low * phase)) / phase;
    gain += taps[i] * std::cos(reference * phase);
  }
  for (double& tap : taps) tap /= gain;
  return taps;
}

}  // namespace wavefuse::plugins
