// How `explain` and `check` see a run that is split.
#pragma once

#include "common.hpp"

namespace wavefuse::cli {

// One entry for each pass over an input, and none if the run is whole. The memory is taken to be ample, unless --memory
// caps it. Rejects what `run` would.
Json passes_of(const core::Job& job, const Options& options, const core::DeviceLimits& limits);
void print_passes(const Json& passes);

}  // namespace wavefuse::cli
