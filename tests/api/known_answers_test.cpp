// Faults of other FFT libraries that only show in a process that keeps running.
#include <algorithm>
#include <complex>
#include <numbers>

#include "usage.hpp"
#include "wavefuse/pipeline.hpp"

namespace {

using Signal = std::vector<std::complex<float>>;

wavefuse::Pipeline transform_on(const std::string& device, bool no_fuse) {
  return wavefuse::Pipeline::from_text("{inputs: {x}, stages: [fft], outputs: {y}}",
                                       {.device = device, .no_fuse = no_fuse});
}

Signal transformed(const wavefuse::Pipeline& pipeline, const Signal& x) {
  Signal result(x.size());
  pipeline.plan({{"x", {wavefuse::DType::complex64, {std::ssize(x)}}}}).run_on_host({x.data()}, {result.data()});
  return result;
}

bool ones_give_their_count(const wavefuse::Pipeline& pipeline, int length) {
  Signal result = transformed(pipeline, Signal(length, 1));
  result[0] -= static_cast<float>(length);
  return std::all_of(result.begin(), result.end(), [&](auto bin) { return std::abs(bin) <= 1e-6 * length; });
}

}  // namespace

TEST_CASE("prime lengths give the same answer when their plans are replayed") {
  Signal impulse(5999);
  impulse[1] = 1;
  const auto expected = std::polar(1.0F, -2 * std::numbers::pi_v<float> / 5999);
  for (const std::string& device : test_devices()) {
    for (const bool no_fuse : {false, true}) {
      const wavefuse::Pipeline pipeline = transform_on(device, no_fuse);
      for (int run = 0; run < 4; ++run) {
        CHECK(ones_give_their_count(pipeline, 131));
        CHECK(std::abs(transformed(pipeline, impulse)[1] - expected) < 1e-6);
      }
    }
  }
}

TEST_CASE("memory levels off over 1,000 transform lengths") {
  for (const bool no_fuse : {false, true}) {
    const wavefuse::Pipeline pipeline = transform_on("cpu", no_fuse);
    const auto sweep = [&] {
      for (int length = 1; length <= 1000; ++length) CHECK(ones_give_their_count(pipeline, length));
    };
    // FFTW keeps a little wisdom about each length that it meets. The plans themselves are evicted and made again.
    sweep();
    const FlatMemory flat("cpu");
    sweep();
  }
}
