#pragma once

#include "ir/ops/fft.hpp"

namespace wavefuse::core::op {

// A transform that a pass has left to cuFFT or FFTW.
struct LibraryFft {
  static constexpr Traits traits{"library_fft", Role::step, Pieces::never};
  static constexpr std::string_view title = "library transform";
  Fft fft;

  void fields(auto visit) { fft.fields(visit); }
  bool operator==(const LibraryFft&) const = default;

  void infer(Site& site) const { fft.infer(site); }

  void gradient(Backward& back) const { fft.gradient(back); }
};

}  // namespace wavefuse::core::op
