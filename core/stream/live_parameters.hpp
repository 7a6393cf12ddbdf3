// The parameters that a config lists as `live`.
#pragma once

#include "io/job.hpp"
#include "stream/run_options.hpp"

namespace wavefuse::core {

struct LiveParameter {
  std::string name;
  Location location;
  std::optional<double> value;  // if it is one real number
  std::optional<std::pair<double, double>> range;
};

// Rejects a value that is outside its range.
std::vector<LiveParameter> live_parameters(const Config& config);
// Rejects a change of a parameter that is not listed.
void check_listed(const Config& config, const Overrides& changes);
// Tries other values of each number, and rejects one that changes a shape, a rate or a file.
void check_live(const Job& job, const RunOptions& options, const Target& target);

}  // namespace wavefuse::core
