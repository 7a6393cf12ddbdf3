// Transform kernels that take the same tiles or slabs in turn may share one launch. Its blocks come in waves. Wave w
// has the first step's blocks for part w, the second's for part w - lag, and so on. A block waits for a count of those
// that it needs, which started before it and have mostly finished. With no launch for each, the parts can be so small
// that the cache keeps all that passes between the steps, and no multiprocessor idles between them.
#pragma once

#include <map>

#include "plan/plan.hpp"
#include "target/cuda/codegen/launch.hpp"

namespace wavefuse::core {

// For Target::lag_of_tiles.
int lag_of_tiles(const Plan& plan);

// The code that replaces that of some steps, by their place. The last step of each wavefront has all its launches, so
// the steps must run in order. A tiled plan's does all the tiles, given the first one's buffers.
std::map<std::size_t, GeneratedStep> generate_wavefronts(const Plan& plan, bool aligned);

}  // namespace wavefuse::core
