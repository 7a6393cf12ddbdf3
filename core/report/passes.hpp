#pragma once

#include "report/json.hpp"

namespace wavefuse::core {

// One entry for each pass over an input, and none if the run is whole. The memory is taken to be ample, unless the
// options cap it. Rejects what a run would.
Json passes_json(const Job& job, const RunOptions& options, const Target& target);

}  // namespace wavefuse::core
