// The centre frequency of one channel of a filter bank.
#pragma once

#include <cmath>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

// The time from one sample to the next, before any transform along the axis.
inline double sample_step(const Axis& info) {
  return std::abs(info.frequency != 0 ? 1 / (info.step * static_cast<double>(info.transform_length)) : info.step);
}

// `x` is one bin of a frequency axis that was `bins`. What that bin does over time is a signal about its frequency.
inline Array centred_on_bin(Array x, int axis, const Axis& bins) {
  if (bins.frequency == 0 || bins.stated == 0) return x;
  for (const int other : all_axes(x)) {
    Axis info = x.axis(other);
    if (other == x.resolve(axis) || info.centre == 0 || sample_step(info) < (1 - 1e-9) * sample_step(bins)) continue;
    double offset = x.axis(axis).origin;
    // Segments that overlap bring a multiple of their own rate down to 0 Hz, and not the frequency of every bin.
    if (bins.segment_hop > 0 && info.source_step != 0) {
      offset -= std::remainder(offset, 1 / (info.source_step * static_cast<double>(bins.segment_hop)));
    }
    info.centre += offset;
    x = with_axis(x, other, info);
  }
  return x;
}

}  // namespace wavefuse::plugins
