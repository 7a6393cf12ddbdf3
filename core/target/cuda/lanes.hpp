#pragma once

#include <functional>
#include <vector>

#include "plan/plan.hpp"
#include "target/cuda/context.hpp"

namespace wavefuse::core::cuda {

// Several streams, since one tile or slab alone leaves the GPU idle between its kernels.
class Lanes {
 public:
  explicit Lanes(const Context& context);

  // What `work` queues on the lanes comes after all that is in `stream`, and before whatever follows there.
  void branch(cudaStream_t stream, const std::function<void()>& work) const;
  cudaStream_t operator[](std::int64_t lane) const { return lanes_[lane].stream.get(); }

 private:
  struct Lane {
    Context::Owned<cudaStream_t> stream;
    Context::Owned<cudaEvent_t> finished;
  };

  Context::Owned<cudaEvent_t> started_;
  std::vector<Lane> lanes_;
};

}  // namespace wavefuse::core::cuda
