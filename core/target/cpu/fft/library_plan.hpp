// The only place that calls FFTW.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "cpu/tile_transform.hpp"

namespace wavefuse::core::cpu {

class FftwPlan {
 public:
  // Either way it uses what was measured before, in any process.
  FftwPlan(const TileTransform& problem, bool measure);

  // On any thread. Both arrays are on 64-byte boundaries, and the input may be destroyed.
  void run(std::byte* input, std::byte* output) const { execute_(plan_.get(), input, output); }

 private:
  std::shared_ptr<void> plan_;
  void (*execute_)(void* plan, void* input, void* output) = nullptr;
};

std::string fftw_version_text();

}  // namespace wavefuse::core::cpu
