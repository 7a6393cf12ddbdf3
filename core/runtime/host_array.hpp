// Samples in host memory.
#pragma once

#include <cstdlib>
#include <memory>

#include "config/number.hpp"
#include "graph/dtype.hpp"
#include "plan/memory.hpp"

namespace wavefuse::core {

// Aligned for any vector load, and not initialised.
class HostBuffer {
 public:
  explicit HostBuffer(std::size_t bytes = 0);

  HostSpan span() const { return {data_.get(), bytes_}; }
  // Keeps the contents. Shrinking moves nothing.
  void resize(std::size_t bytes);

 private:
  std::unique_ptr<std::byte, void (*)(void*)> data_{nullptr, std::free};
  std::size_t bytes_ = 0;
};

// Calls `work` with a zero of the C++ type of the dtype's parts: float for complex64.
template <class Work>
decltype(auto) with_part_type(DType dtype, const Work& work) {
  // clang-format off
  switch (dtype) {
    case DType::int8: return work(std::int8_t{});
    case DType::int16: return work(std::int16_t{});
    case DType::int32: return work(std::int32_t{});
    case DType::int64: return work(std::int64_t{});
    case DType::uint8: return work(std::uint8_t{});
    case DType::uint16: return work(std::uint16_t{});
    case DType::uint32: return work(std::uint32_t{});
    case DType::float32: case DType::complex64: return work(float{});
    default: return work(double{});
  }
  // clang-format on
}

template <class Part>
std::span<const Part> parts_of(ConstHostSpan bytes) {
  return {reinterpret_cast<const Part*>(bytes.data()), bytes.size() / sizeof(Part)};
}

Number number_at(DType dtype, ConstHostSpan data, std::size_t index);

// Writes each part of `from` to `to` as part / scale + offset. To integers it rounds half to even and saturates, and
// NaN gives 0. Returns how many parts saturated.
std::int64_t convert_parts(DType from_type, ConstHostSpan from, DType to_type, HostSpan to, double scale = 1,
                           double offset = 0);

// As in "1.5 MiB".
std::string format_bytes(std::int64_t bytes);

}  // namespace wavefuse::core
