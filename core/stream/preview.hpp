// Small pictures of a run's outputs, which each chunk computes beside them.
#pragma once

#include "io/job.hpp"
#include "passes/split/chunk.hpp"

namespace wavefuse::core {

// As wavefuse::Preview.
struct Preview {
  enum class Kind : std::uint8_t { waveform, constellation, spectrum, events };
  int output = 0;
  Kind kind = Kind::waveform;
  bool whole = false;
  bool decibels = false;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  Axis along = plain_axis();
  Axis across = plain_axis();
  std::vector<double> values;
};

// `events` has an entry for each of the job's outputs. The chunk gains a float64 output for each preview, at its end.
std::vector<Preview> add_previews(Chunk& chunk, const Sweep& sweep, const std::vector<bool>& events);
// From the chunk's results.
void fill_previews(std::vector<Preview>& previews, const std::vector<ConstHostSpan>& results);

}  // namespace wavefuse::core
