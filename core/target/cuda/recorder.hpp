#pragma once

#include <functional>
#include <vector>

#include "target/cuda/context.hpp"

namespace wavefuse::core::cuda {

// Records steps into a CUDA graph in which each waits only for those that it depends on, so that branches overlap.
Context::Owned<cudaGraphExec_t> record(const Context& context,
                                       const std::vector<std::vector<std::size_t>>& dependencies,
                                       const std::function<void(std::size_t step, cudaStream_t)>& enqueue);

}  // namespace wavefuse::core::cuda
