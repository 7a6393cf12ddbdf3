// The stage v1_delay: a kernel of its own that delays float32 samples by one, through scratch memory, in chunks too.
#include <algorithm>

#include "wavefuse/sdk.hpp"
#ifdef WITH_CUDA
#include <cuda_runtime_api.h>
#endif

namespace {

using namespace wavefuse::sdk;

struct DelayKernel {
  void host(const HostCall& call) const {
    const HostSpan<const float> in = call.input<float>();
    const HostSpan<float> scratch = call.scratch<float>();
    scratch[0] = 0;
    std::copy(in.begin(), in.end(), scratch.begin() + 1);
    std::copy_n(scratch.begin(), in.size(), call.output<float>().begin());
  }
#ifdef WITH_CUDA
  void cuda(const DeviceCall& call) const {
    const std::size_t bytes = call.input<float>().size() * sizeof(float);
    float* const scratch = call.scratch<float>().device_pointer();
    const auto copy = [&](float* to, const float* from) {
      return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, call.stream()) == cudaSuccess;
    };
    if (cudaMemsetAsync(scratch, 0, sizeof(float), call.stream()) != cudaSuccess ||
        !copy(scratch + 1, call.input<float>().device_pointer()) ||
        !copy(call.output<float>().device_pointer(), scratch)) {
      fail("a copy failed");
    }
  }
#endif
};

struct Delay {
  static constexpr auto doc = "A custom kernel of the released SDK.";

  Array operator()(Array x) const {
    return custom(DelayKernel{}, x, DType::float32,
                  {.splits = {{0, 1, 0}}, .scratch_bytes = 4, .scratch_bytes_per_element = 4});
  }
};

}  // namespace

WAVEFUSE_PLUGIN(stage<Delay>("v1_delay"))
