// Two stages with CUDA kernels of their own, each with a twin for the host. On a GPU the data stays on the device.
#include <algorithm>
#include <complex>
#include <cstdint>
#include <vector>

#include "wavefuse/sdk.hpp"

using namespace wavefuse::sdk;
using std::int64_t;

namespace {

// The median of the `size` samples around element i, with zeros beyond the ends of its row. A NaN among them wins.
template <class T>
WAVEFUSE_HOST_DEVICE T median_at(const T* in, int64_t i, int64_t row_length, int size) {
  const int64_t column = i % row_length;
  const int half = size / 2;
  const auto sample = [&](int k) { return column + k >= 0 && column + k < row_length ? in[i + k] : T{0}; };
  T median = 0;
  for (int k = -half; k <= half; ++k) {
    const T candidate = sample(k);
    if (candidate != candidate) return candidate;
    int below = 0;
    int above = 0;
    for (int other = -half; other <= half; ++other) {
      below += sample(other) < candidate ? 1 : 0;
      above += sample(other) > candidate ? 1 : 0;
    }
    if (below <= half && above <= half) median = candidate;
  }
  return median;
}

#ifdef __CUDACC__
__device__ int64_t thread_position() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class T>
__global__ void widen_kernel(DeviceSpan<const T> in, DeviceSpan<std::complex<T>> out) {
  const int64_t i = thread_position();
  if (i >= in.size()) return;
  T* const parts = reinterpret_cast<T*>(&out[i]);
  parts[0] = in[i];
  parts[1] = 0;
}

template <class T>
__global__ void median_kernel(DeviceSpan<const T> in, DeviceSpan<T> out, int64_t row_length, int size) {
  const int64_t i = thread_position();
  if (i < in.size()) out[i] = median_at(in.device_pointer(), i, row_length, size);
}

// Queues one thread for each element of `in` on the pipeline's stream.
template <class Kernel, class In, class... Rest>
void launch(Kernel kernel, const DeviceCall& call, In in, Rest... rest) {
  constexpr int threads = 256;
  if (in.size() == 0) return;
  kernel<<<(in.size() + threads - 1) / threads, threads, 0, call.stream()>>>(in, rest...);
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) fail(cudaGetErrorName(error));
}
#endif

template <class T>
struct WidenKernel {
  void host(const HostCall& call) const {
    const HostSpan<const T> in = call.input<T>();
    std::copy(in.begin(), in.end(), call.output<std::complex<T>>().begin());
  }
#ifdef __CUDACC__
  void cuda(const DeviceCall& call) const {
    launch(widen_kernel<T>, call, call.input<T>(), call.output<std::complex<T>>());
  }
#endif
};

template <class T>
struct MedianKernel {
  int size;

  void host(const HostCall& call) const {
    const HostSpan<const T> in = call.input<T>();
    const HostSpan<T> out = call.output<T>();
    const int64_t row_length = call.shape().back();
    for (int64_t i = 0; i < in.size(); ++i) {
      out[i] = median_at(in.data(), i, row_length, size);
    }
  }
#ifdef __CUDACC__
  void cuda(const DeviceCall& call) const {
    launch(median_kernel<T>, call, call.input<T>(), call.output<T>(), call.shape().back(), size);
  }
#endif
};

// Any axis may be cut into chunks. Along the last, each result reads `reach` samples to either side.
CustomOptions options_for(Array x, int64_t reach) {
  CustomOptions options;
  options.capturable = true;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int64_t overlap = axis == x.rank() - 1 ? reach : 0;
    options.splits.push_back({axis, overlap, overlap});
  }
  return options;
}

struct OwnRealToComplex {
  static constexpr auto doc = "Make values complex, with a kernel of the plugin's own.";

  Array operator()(Array x) const {
    if (x.is_complex()) return x;
    x = cast(x, real_type(x.dtype()));
    return x.dtype() == DType::float32 ? custom(WidenKernel<float>{}, x, DType::complex64, options_for(x, 0))
                                       : custom(WidenKernel<double>{}, x, DType::complex128, options_for(x, 0));
  }
};

struct Median {
  static constexpr auto doc = "A running median along the last axis, scipy.signal.medfilt.";
  Param<int> size{"size", 3, "An odd number of samples.", {.primary = true, .min = 1, .max = 255}};

  Array operator()(Array x) const {
    if (size % 2 == 0) fail("'median' needs an odd size", text("use ", size + 1), "size");
    if (x.is_complex() || x.rank() == 0) fail(text("'median' needs rows of real samples, but ", x.describe()));
    x = cast(x, real_type(x.dtype()));
    return x.dtype() == DType::float32 ? custom(MedianKernel<float>{size}, x, x.dtype(), options_for(x, size / 2))
                                       : custom(MedianKernel<double>{size}, x, x.dtype(), options_for(x, size / 2));
  }
};

}  // namespace

WAVEFUSE_PLUGIN(stage<OwnRealToComplex>("own_real_to_complex"), stage<Median>("median"))
