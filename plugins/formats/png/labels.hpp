// What a plot calls its axes and its values.
#pragma once

#include <string>

#include "formats/png/scale.hpp"
#include "formats/png/thinned.hpp"

namespace wavefuse::plugins {

struct Labels {
  std::string title;
  std::string value;
  std::string unit;
};

inline Labels labels_of(const File& file, const Layout& layout) {
  const std::string title = file.select().empty() ? file.name() : file.select();
  if (is_complex(layout.dtype) || layout.quantity == Quantity::amplitude) return {title, "Magnitude", ""};
  if (layout.quantity == Quantity::decibel) return {title, "Level", "dB"};
  return {title, layout.quantity == Quantity::power ? "Power" : "Value", ""};
}

inline bool is_time(const Axis& axis) { return axis.frequency == 0 && std::string(axis.unit) == "s"; }

// From one place along the axis to another. `plain_name` is for an axis that has only indices.
inline Scale scale_of(const Thinning& line, double first, double last, const char* plain_name) {
  const Axis& axis = line.axis;
  const std::string unit = axis.unit;

  const bool plain = axis.frequency == 0 && axis.stated == 0;
  // A unit that a config gave says more than the transform that made the axis.
  const bool in_cycles = unit == "Hz" || unit.starts_with("1/") || (axis.frequency != 0 && unit.empty());
  const char* const name = in_cycles               ? "Frequency"
                           : unit == "s"           ? "Time"
                           : plain                 ? plain_name
                           : unit.ends_with("m/s") ? "Speed"
                                                   : "Position";
  const char* const cycles = axis.stated != 0 ? "cycles/unit" : "cycles/sample";
  Scale scale(line.coordinate(first), line.coordinate(last), name, axis.frequency != 0 && unit.empty() ? cycles : unit);
  if (plain && std::abs(axis.step) >= 1) scale.keep_whole();
  return scale;
}

}  // namespace wavefuse::plugins
