// The parameters that choose a filter's pass band.
#pragma once

#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

// Edges as fractions of the Nyquist frequency. A low-pass starts at 0, and a high-pass ends at 1.
struct Band {
  double low;
  double high;
  bool stop = false;  // all but these frequencies pass
};

struct BandParams {
  Param<optional<double>> lowpass{"lowpass", {}, "Pass frequencies below this, in Hz."};
  Param<optional<double>> highpass{"highpass", {}, "Pass frequencies above this, in Hz."};
  Param<optional<std::vector<double>>> bandpass{"bandpass", {}, "Pass frequencies in [low, high], in Hz."};
  Param<optional<std::vector<double>>> bandstop{"bandstop", {}, "Stop frequencies in [low, high], in Hz."};
  Param<int> axis{"axis", -1, "The time axis."};

  int bands_given() const { return (lowpass ? 1 : 0) + (highpass ? 1 : 0) + (bandpass ? 1 : 0) + (bandstop ? 1 : 0); }

  Band band(Array x) const {
    if (bands_given() != 1)
      fail("a designed filter needs exactly one of 'lowpass', 'highpass', 'bandpass' and 'bandstop'");
    const Axis time = x.axis(axis);
    if (lowpass) return {0, edge(*lowpass, time, "lowpass")};
    if (highpass) return {edge(*highpass, time, "highpass"), 1};
    const char* name = bandpass ? "bandpass" : "bandstop";
    const std::vector<double>& edges = bandpass ? *bandpass : *bandstop;
    if (edges.size() != 2 || edges.front() >= edges.back()) {
      fail(text("'", name, "' needs two frequencies, the lower first"), text("write '", name, ": [300, 3400]'"), name);
    }
    return {edge(edges.front(), time, name), edge(edges.back(), time, name), bandstop.has_value()};
  }

  static double edge(double frequency, const Axis& time, const char* name) {
    const double nyquist = 0.5 / std::abs(time.step);
    if (!(frequency > 0 && frequency < nyquist)) {
      fail(text("'", name, "' must lie between 0 and half the sample rate, ", nyquist, ", but is ", frequency),
           time.stated != 0 ? "" : "the signal has no rate: give its input a 'rate'", name);
    }
    return frequency / nyquist;
  }
};

}  // namespace wavefuse::plugins
