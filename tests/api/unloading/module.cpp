#include "wavefuse/testing.hpp"

// The first bin of the transform of 4096 ones.
extern "C" __attribute__((visibility("default"))) float first_bin(const char* device) {
  using namespace wavefuse::testing;
  const Array<float> ones{std::vector<float>(64 * 4096, 1), {64, 4096}};
  return run_stage<std::complex<float>>("fft", {.device = device}, ones).values[0].real();
}
