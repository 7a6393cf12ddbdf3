// A filter by transforms in one kernel, written with NVIDIA's cuFFTDx. cufftdx.py builds it for one POINTS and ARCH.
#include <cufftdx.hpp>

namespace {

template <cufftdx::fft_direction Direction, unsigned Held, unsigned Rows>
using Fft = decltype(cufftdx::Size<POINTS>() + cufftdx::Precision<float>() + cufftdx::Type<cufftdx::fft_type::c2c>() +
                     cufftdx::Direction<Direction>() + cufftdx::ElementsPerThread<Held>() +
                     cufftdx::FFTsPerBlock<Rows>() + cufftdx::SM<ARCH>() + cufftdx::Block());

template <class Forward, class Inverse>
__global__ void __launch_bounds__(Forward::max_threads_per_block)
    filter(const float* x, const float2* response, float2* y) {
  using Value = typename Forward::value_type;
  extern __shared__ __align__(16) unsigned char shared[];
  const size_t first = (size_t(blockIdx.x) * Forward::ffts_per_block + threadIdx.y) * POINTS + threadIdx.x;
  Value held[Forward::storage_size];
#pragma unroll
  for (unsigned i = 0; i < Forward::elements_per_thread; i++) held[i] = Value(x[first + i * Forward::stride], 0);
  Forward().execute(held, shared);
#pragma unroll
  for (unsigned i = 0; i < Forward::elements_per_thread; i++) {
    const float2 h = response[threadIdx.x + i * Forward::stride];
    held[i] = Value((held[i].x * h.x - held[i].y * h.y) * (1.f / POINTS),
                    (held[i].x * h.y + held[i].y * h.x) * (1.f / POINTS));
  }
  __syncthreads();
  Inverse().execute(held, shared);
#pragma unroll
  for (unsigned i = 0; i < Forward::elements_per_thread; i++) y[first + i * Forward::stride] = {held[i].x, held[i].y};
}

template <unsigned Held, unsigned Rows>
int launch(const float* x, const float2* response, float2* y, int rows) {
  using Forward = Fft<cufftdx::fft_direction::forward, Held, Rows>;
  using Inverse = Fft<cufftdx::fft_direction::inverse, Held, Rows>;
  constexpr auto kernel = filter<Forward, Inverse>;
  constexpr unsigned bytes = std::max(Forward::shared_memory_size, Inverse::shared_memory_size);
  static const int allowed = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  kernel<<<rows / Rows, Forward::block_dim, bytes>>>(x, response, y);
  return allowed != 0 ? allowed : cudaGetLastError();
}

}  // namespace

// Queues one of the four variants on the default stream, and gives CUDA's status. The rows are a multiple of four.
extern "C" int run_filter(int variant, const float* x, const float2* response, float2* y, int rows) {
  constexpr bool decimal = POINTS % 10 == 0;
  constexpr unsigned few = decimal ? 10 : 16, many = decimal ? 10 : 32;
  constexpr decltype(&launch<few, 1>) variants[]{launch<few, 1>, launch<few, 2>, launch < many, decimal ? 4 : 1 >,
                                                 launch<many, 2>};
  return variants[variant](x, response, y, rows);
}
