// Transforms whose lengths are powers of two. They need no planning, and beat FFTW's measured plans.
#pragma once

#include "plan/host_buffer.hpp"
#include "target/cpu/fft/butterflies.hpp"
#include "target/cpu/fft/tile_transform.hpp"

namespace wavefuse::core::cpu {

class VectorFft {
 public:
  // It goes by the input's strides.
  static bool takes(const TileTransform& transform);
  static bool takes_real_rows(const TileTransform& transform);
  // For a real transform along dense rows alone, which are padded to whole lines.
  static bool takes_real_length(std::int64_t length, bool wide);
  static bool takes_column_length(std::int64_t length);
  explicit VectorFft(const TileTransform& transform);

  // In place, on any thread. `work` is as large as the data. Both are on 64-byte boundaries.
  void run(std::byte* data, std::byte* work) const;

 private:
  struct Loop {
    std::int64_t count;
    std::int64_t stride;  // in bytes
  };
  // The transforms along one axis.
  struct Pass {
    LinesLoop transform;
    Loop lines;
    std::vector<Loop> loops;  // the outermost first
    std::shared_ptr<const HostBuffer> roots;
    std::shared_ptr<const HostBuffer> untangling_roots;
  };

  static Pass pass_along(const TileTransform& transform, std::size_t axis);
  static void run_from(const Pass& pass, std::size_t depth, Lines lines);

  std::vector<Pass> passes_;
};

}  // namespace wavefuse::core::cpu
