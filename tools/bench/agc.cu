// The stage `agc`, written by hand: a thread runs a row, and a warp moves its rows through shared memory in tiles, so
// that every access to memory is a whole segment. The next tile is on its way while this one is worked on.
constexpr int tile = 32;

template <class T>
struct alignas(2 * sizeof(T)) Sample {
  T re, im;
};

// A block is one warp. Both lengths are multiples of the tile.
template <class T>
__global__ void __launch_bounds__(tile) agc(const Sample<T>* x, Sample<T>* y, long long length) {
  __shared__ Sample<T> staged[tile][tile + 1];
  const int lane = threadIdx.x;
  const long long first = blockIdx.x * tile * length + lane;
  Sample<T> next[tile];
#pragma unroll
  for (int row = 0; row < tile; row++) next[row] = x[first + row * length];
  double gain = 1;
  for (long long at = 0; at < length; at += tile) {
#pragma unroll
    for (int row = 0; row < tile; row++) {
      staged[row][lane] = next[row];
      if (at + tile < length) next[row] = x[first + row * length + at + tile];
    }
    __syncwarp();
#pragma unroll
    for (int i = 0; i < tile; i++) {
      const double re = staged[lane][i].re, im = staged[lane][i].im;
      staged[lane][i] = {T(re * gain), T(im * gain)};
      gain = gain + 1e-4 - 1e-4 * sqrt(re * re + im * im) * fabs(gain);
    }
    __syncwarp();
#pragma unroll
    for (int row = 0; row < tile; row++) y[first + row * length + at] = staged[row][lane];
    __syncwarp();
  }
}
