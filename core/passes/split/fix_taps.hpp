// Taps that come from an input are the same in every chunk. As constants, they are transformed once, to fill a table.
#pragma once

#include <functional>

#include "passes/split/chunk.hpp"

namespace wavefuse::core {

// Fills the bytes with all of one of the chunk's inputs.
using ReadWhole = std::function<void(const Chunk::Input&, std::vector<std::byte>&)>;

// The chunk's graph. If that has a convolution, a constant stands for each small whole input.
Graph fix_taps(const Chunk& chunk, const ReadWhole& read);

}  // namespace wavefuse::core
