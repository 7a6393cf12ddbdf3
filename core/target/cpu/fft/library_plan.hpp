// A transform by the library that this module is linked to: one file of libraries/.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "target/cpu/fft/tile_transform.hpp"

namespace wavefuse::core::cpu {

class LibraryPlan {
 public:
  // With FFTW, either way it uses what was measured before, in any process.
  LibraryPlan(const TileTransform& problem, bool measure);

  // On any thread. Both arrays are on 64-byte boundaries, and the input may be destroyed.
  void run(std::byte* input, std::byte* output) const { execute_(plan_.get(), input, output); }

 private:
  std::shared_ptr<void> plan_;
  void (*execute_)(void* plan, void* input, void* output) = nullptr;
};

std::string fft_library_version();

}  // namespace wavefuse::core::cpu
