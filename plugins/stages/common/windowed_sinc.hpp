// scipy.signal.firwin.
#pragma once

#include <algorithm>
#include <cmath>

#include "stages/common/windows.hpp"

namespace wavefuse::plugins {

// A filter of `count` taps that passes `low` to `high`, as fractions of the Nyquist frequency, or stops them.
struct WindowedSinc {
  int64_t count;
  double low;
  double high;
  WindowShape window;
  bool stop = false;

  // Taps `first` to `end`, with a gain of `gain` in the pass band. Those before tap 0 are zeros.
  Array taps(int64_t first, int64_t end, double gain = 1) const {
    const auto tap = [&](auto i) { return unscaled(i + static_cast<double>(first)); };
    const auto in_band = [&](auto i) { return response(i); };
    if (count > longest_listed_table) return tabulate(end - first, tap) * (gain / total_of(count, in_band));
    double total = 0;
    for (int64_t i = 0; i < count; ++i) total += in_band(static_cast<double>(i));
    return tabulate(end - first, [&](auto i) { return tap(i) / total * gain; });
  }

 private:
  template <class T>
  T phase(T i) const {
    return pi * (i - static_cast<double>(count - 1) / 2);
  }

  template <class T>
  T unscaled(T i) const {
    using std::sin;
    const T x = phase(i);
    const T edges = low == 0 ? sin(high * x) : sin(high * x) - sin(low * x);
    const T passed = where(x == 0, high - low, edges / x);
    return where(i < 0, 0, window.element(i, count, true) * (stop ? where(x == 0, 1, 0) - passed : passed));
  }

  // A tap's share of the response in the middle of the pass band.
  template <class T>
  T response(T i) const {
    using std::cos;
    return low == 0 || stop ? unscaled(i) : unscaled(i) * cos((high == 1 ? 1 : (low + high) / 2) * phase(i));
  }
};

}  // namespace wavefuse::plugins
