// What Job::watch shows of a run that is under way.
#pragma once

#include <optional>
#include <span>

#include "wavefuse/pipeline.hpp"

namespace wavefuse {

// The latest piece of an output, reduced on the device to what a screen can show.
struct Preview {
  enum class Kind : std::uint8_t {
    waveform,       // a row holds the least and the greatest value of each channel
    constellation,  // a row holds I and Q of each channel
    spectrum,       // a row holds a spectrum or any other line, with its coordinates rising or falling evenly
    events          // a row holds one event's numbers, or an output that is a few numbers
  };
  std::string output;
  Kind kind = Kind::waveform;
  bool whole = false;  // it shows all of the output, and no other will follow
  bool decibels = false;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  AxisInfo along;   // of the rows
  AxisInfo across;  // of a spectrum's columns, about the radio's centre frequency
  std::span<const double> values;
};

struct Status {
  double seconds = 0;  // of signal so far, if it has a rate
  double margin = 1;   // the share of real time that the pipeline has lately left unused; below 0 if it is too slow
  std::int64_t lost_samples = 0;
  std::string slowest;  // the step that is holding the run up, if any is
};

struct LiveParameter {
  std::string name;
  std::optional<double> value;  // if it is one real number
  std::optional<std::pair<double, double>> range;
};

}  // namespace wavefuse
