#pragma once

#include "plugin.hpp"

namespace wavefuse::plugins {

// The gains of a second-order loop with a damping of 1/sqrt(2), for a detector whose slope is 1.
struct LoopFilter {
  // `bandwidth` is the one-sided noise bandwidth, and `rate` counts the loop's updates in the same unit.
  LoopFilter(double bandwidth, double rate, const char* what) {
    if (!(bandwidth > 0 && bandwidth <= rate / 10)) {
      fail(text("'bandwidth' must be above 0 and at most ", rate / 10, ", a tenth of the ", what, ", but is ",
                bandwidth),
           "it is in Hz, or in cycles a sample if the input has no 'rate'", "bandwidth");
    }
    const double damping = std::numbers::sqrt2 / 2;
    const double natural = bandwidth / rate / (damping + 0.25 / damping);
    const double scale = 4 * natural / (1 + (2 * damping + natural) * natural);
    proportional = scale * damping;
    integral = scale * natural;
  }

  double proportional;
  double integral;
};

}  // namespace wavefuse::plugins
