#include <cmath>
#include <type_traits>

#include "kernels.hpp"

namespace {

constexpr unsigned block = 256;

template <class T, int N>
struct alignas(N * sizeof(T) < 16 ? N * sizeof(T) : 16) Pack {
  T at[N];
};

template <class Body>
__global__ void each_kernel(std::size_t count, Body body) {
  const std::size_t i = blockIdx.x * std::size_t{block} + threadIdx.x;
  if (i < count) body(i);
}

template <class Body>
void each(std::size_t count, Body body) {
  each_kernel<<<(count + block - 1) / block, block>>>(count, body);
}

// Complex samples to a thread.
template <class T>
constexpr int width = 8 / sizeof(T);

template <class T>
__global__ void mean_power_kernel(const Pack<T, 2>* spectra, T* mean, std::size_t size, std::size_t frames) {
  const std::size_t bin = blockIdx.x * block + threadIdx.x;
  T sum = 0;
#pragma unroll 8
  for (std::size_t frame = blockIdx.y; frame < frames; frame += gridDim.y) {
    const Pack<T, 2> z = spectra[frame * size + bin];
    sum += z.at[0] * z.at[0] + z.at[1] * z.at[1];
  }
  atomicAdd(mean + bin, sum / frames);
}

__device__ double error_sums[2];

template <class T>
__global__ void error_kernel(const T* got, const double* expected, std::size_t count) {
  double error = 0;
  double norm = 0;
  for (std::size_t i = blockIdx.x * block + threadIdx.x; i < count; i += gridDim.x * block) {
    error += (got[i] - expected[i]) * (got[i] - expected[i]);
    norm += expected[i] * expected[i];
  }
  atomicAdd(error_sums, error);
  atomicAdd(error_sums + 1, norm);
}

}  // namespace

template <class T>
void to_complex(const T* real, T* complex, std::size_t count) {
  each(count / width<T>, [=] __device__(std::size_t i) {
    const auto x = reinterpret_cast<const Pack<T, width<T>>*>(real)[i];
    Pack<T, 2 * width<T>> z{};
    for (int j = 0; j < width<T>; j++) z.at[2 * j] = x.at[j];
    reinterpret_cast<decltype(z)*>(complex)[i] = z;
  });
}

template <class T>
void multiply_and_scale(T* data, const T* filter, std::size_t points, std::size_t count, double scale) {
  using Samples = Pack<T, 2 * width<T>>;
  const T factor = scale;
  const unsigned period = points % width<T> == 0 ? points / width<T> : 0;
  const unsigned mask = (period & (period - 1)) == 0 ? period - 1 : 0;
  each(count / width<T>, [=] __device__(unsigned i) {
    const Samples a = reinterpret_cast<Samples*>(data)[i];
    Samples b;
    if (period != 0) {
      b = reinterpret_cast<const Samples*>(filter)[mask != 0 ? i & mask : i % period];
    } else {
      for (int j = 0; j < width<T>; j++) {
        const auto z = reinterpret_cast<const Pack<T, 2>*>(filter)[(i * width<T> + j) % unsigned(points)];
        b.at[2 * j] = z.at[0], b.at[2 * j + 1] = z.at[1];
      }
    }
    Samples product;
    for (int j = 0; j < 2 * width<T>; j += 2) {
      product.at[j] = (a.at[j] * b.at[j] - a.at[j + 1] * b.at[j + 1]) * factor;
      product.at[j + 1] = (a.at[j] * b.at[j + 1] + a.at[j + 1] * b.at[j]) * factor;
    }
    reinterpret_cast<Samples*>(data)[i] = product;
  });
}

template <class T>
void scale_reals(T* data, std::size_t count, double scale) {
  const T factor = scale;
  each(count / (2 * width<T>), [=] __device__(std::size_t i) {
    auto x = reinterpret_cast<Pack<T, 2 * width<T>>*>(data)[i];
    for (T& value : x.at) value *= factor;
    reinterpret_cast<decltype(x)*>(data)[i] = x;
  });
}

template <class T>
void convert_and_window(const std::int16_t* iq, const T* window, T* frames, std::size_t size, std::size_t count) {
  each(count, [=] __device__(std::size_t i) {
    const auto x = reinterpret_cast<const Pack<std::int16_t, 2>*>(iq)[i];
    const T weight = window[i & (size - 1)];
    reinterpret_cast<Pack<T, 2>*>(frames)[i] = {x.at[0] * weight, x.at[1] * weight};
  });
}

template <class T>
void mean_power(const T* spectra, T* mean, std::size_t size, std::size_t frames) {
  cudaMemsetAsync(mean, 0, size * sizeof(T));
  mean_power_kernel<<<dim3(size / block, 132), block>>>(reinterpret_cast<const Pack<T, 2>*>(spectra), mean, size,
                                                        frames);
}

template <class T>
void fill_random(T* data, std::size_t count, unsigned seed) {
  each(count, [=] __device__(std::size_t i) {
    std::uint64_t bits = (i + (std::uint64_t{seed} << 40)) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    data[i] = std::is_integral_v<T> ? T(bits >> 48) : T((bits >> 11) * 0x1p-53 - 0.5);
  });
}

template <class T>
void widen(const T* from, double* to, std::size_t count) {
  each(count, [=] __device__(std::size_t i) { to[i] = from[i]; });
}

template <class T>
double relative_error(const T* got, const double* expected, std::size_t count) {
  double sums[2] = {};
  cudaMemcpyToSymbol(error_sums, sums, sizeof sums);
  error_kernel<<<512, block>>>(got, expected, count);
  return cudaMemcpyFromSymbol(sums, error_sums, sizeof sums) == cudaSuccess ? std::sqrt(sums[0] / sums[1]) : NAN;
}

#define INSTANTIATE(T)                                                                           \
  template void to_complex(const T*, T*, std::size_t);                                           \
  template void multiply_and_scale(T*, const T*, std::size_t, std::size_t, double);              \
  template void scale_reals(T*, std::size_t, double);                                            \
  template void convert_and_window(const std::int16_t*, const T*, T*, std::size_t, std::size_t); \
  template void mean_power(const T*, T*, std::size_t, std::size_t);                              \
  template void fill_random(T*, std::size_t, unsigned);                                          \
  template void widen(const T*, double*, std::size_t);                                           \
  template double relative_error(const T*, const double*, std::size_t);
INSTANTIATE(float)
INSTANTIATE(double)
template void fill_random(std::int16_t*, std::size_t, unsigned);
