// The only place that calls FFTW.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "graph/graph.hpp"

namespace wavefuse::core::cpu {

struct FftwProblem {
  // Strides are in elements of the input and of the output.
  struct Dimension {
    std::int64_t length;
    std::int64_t input_stride;
    std::int64_t output_stride;
  };

  FftKind kind = FftKind::forward;
  bool wide = false;
  std::vector<Dimension> axes;  // a real transform's real axis is the last
  std::vector<Dimension> batch;
  bool in_place = false;
  std::int64_t bytes = 0;  // enough for the input, and for the output
};

class FftwPlan {
 public:
  // Either way it uses what was measured before, in any process.
  FftwPlan(const FftwProblem& problem, bool measure);

  // On any thread. Both arrays are on 64-byte boundaries, and the input may be destroyed.
  void run(std::byte* input, std::byte* output) const { execute_(plan_.get(), input, output); }

 private:
  std::shared_ptr<void> plan_;
  void (*execute_)(void* plan, void* input, void* output) = nullptr;
};

std::string fftw_version_text();

}  // namespace wavefuse::core::cpu
