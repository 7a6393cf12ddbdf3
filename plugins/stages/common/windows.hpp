// scipy.signal.get_window.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "stages/common/tables.hpp"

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
    if (name_ == "kaiser") terms_ = kaiser_terms(shape_, parameter);
  }

  // The window that an axis remembers.
  static Value kind_of(const Axis& info) {
    if (cosine_terms(info.window).empty()) return std::vector<Value>{info.window, info.window_parameter};
    return info.window;
  }
  void note_on(Axis& info) const {
    info.window[name_.copy(info.window, sizeof info.window - 1)] = 0;
    info.window_parameter = shape_;
  }

  // Element i of a window of `length` samples. T is double or Array.
  template <class T>
  T element(T i, int64_t length, bool symmetric) const {
    using std::min;
    if (length == 1) return 1;
    const auto span = static_cast<double>(symmetric ? length - 1 : length);
    return at(min(i, span - i) / span);
  }

  Array values(int64_t length, bool symmetric) const {
    return tabulate(length, [&](auto i) { return element(i, length, symmetric); });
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

  // The power series in u of I0(beta * sqrt(u)) / I0(beta). No term is negative, so nothing cancels.
  static std::vector<double> kaiser_terms(double beta, const char* parameter) {
    std::vector<double> terms{1};
    double total = 1;
    for (int k = 1; terms.back() > 1e-17 * total; ++k) {
      total += terms.emplace_back(terms.back() * (beta * beta / (4.0 * k * k)));
    }
    if (!std::isfinite(total)) {
      fail(text("a Kaiser window with a beta of ", beta, " overflows"), "usual values are 2 to 20", parameter);
    }
    for (double& term : terms) term /= total;
    return terms;
  }

  // `position` runs from 0 at the edge to 1/2 at the middle.
  template <class T>
  T at(T position) const {
    using std::cos;
    if (name_ == "tukey") {
      const double taper = std::min(shape_, 1.0);
      return where(2 * position >= taper, 1, 0.5 - 0.5 * cos(2 * pi * position / taper));
    }
    if (name_ == "kaiser") {
      const T u = 4 * position * (1 - position);
      T value = terms_.back();
      for (auto term = terms_.rbegin() + 1; term != terms_.rend(); ++term) value = value * u + *term;
      return value;
    }
    T value = terms_[0];
    for (std::size_t k = 1; k < terms_.size(); ++k) {
      value = value + terms_[k] * cos(2 * pi * static_cast<double>(k) * position);
    }
    return value;
  }

  std::string name_;
  std::vector<double> terms_;
  double shape_ = 0.5;
};

}  // namespace wavefuse::plugins
