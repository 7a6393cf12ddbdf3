#pragma once

#include <functional>
#include <vector>

#include "target/cuda/runner.hpp"

namespace wavefuse::core::cuda {

// Runs a tiled plan on several streams at once, since one tile alone leaves the GPU idle between its kernels.
class TileLanes {
 public:
  // The plan must outlive this.
  TileLanes(const Context& context, const Plan& plan, std::int64_t work_area_bytes);

  // `first` is the frame of the first tile, which the first lane runs. The lanes leave `stream` and join it again.
  void enqueue(const Frame& first, cudaStream_t stream,
               const std::function<void(const Frame&, cudaStream_t)>& steps) const;

 private:
  struct Lane {
    Context::Owned<cudaStream_t> stream;
    Context::Owned<cudaEvent_t> finished;
    Context::Owned<void*> memory;  // its arena, then its work area
  };

  const Plan& plan_;
  Tiles tiles_;
  Context::Owned<cudaEvent_t> started_;
  std::vector<Lane> lanes_;
};

}  // namespace wavefuse::core::cuda
