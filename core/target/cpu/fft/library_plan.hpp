// Transforms by FFTW or KISS FFT. Each file of libraries/ makes a module, which is loaded when it is first needed: FFTW
// takes a tenth of a short run to load.
#pragma once

#include <cstddef>
#include <memory>

#include "target/cpu/fft/tile_transform.hpp"

namespace wavefuse::core::cpu {

struct LibraryPlan {
  std::shared_ptr<void> plan;
  void (*execute)(void* plan, void* input, void* output) = nullptr;

  // On any thread. Both arrays are on 64-byte boundaries, and the input may be destroyed.
  void run(std::byte* input, std::byte* output) const { execute(plan.get(), input, output); }
};

struct FftLibrary {
  const char* version;
  // With FFTW, either way it uses what was measured before, in any process.
  LibraryPlan (*plan)(const TileTransform& problem, bool measure);
};

// That of the libwavefuse_fft.so beside this back end.
const FftLibrary& fft_library();

}  // namespace wavefuse::core::cpu

extern "C" [[gnu::visibility("default")]] const wavefuse::core::cpu::FftLibrary* wavefuse_fft_library();
