// Element types and axis information, which stages and formats share.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

#include "wavefuse/abi/types.h"

namespace wavefuse::sdk {

using Axes = std::vector<int>;
using Sizes = std::vector<std::int64_t>;

enum class DType : wf_dtype {
  int8 = WF_INT8,
  int16 = WF_INT16,
  int32 = WF_INT32,
  int64 = WF_INT64,
  uint8 = WF_UINT8,
  uint16 = WF_UINT16,
  uint32 = WF_UINT32,
  float32 = WF_FLOAT32,
  float64 = WF_FLOAT64,
  complex64 = WF_COMPLEX64,
  complex128 = WF_COMPLEX128
};

// What an array's values measure. It chooses the default of `db`, and labels plots.
enum class Quantity : std::int32_t {
  unknown = WF_QUANTITY_UNKNOWN,
  amplitude = WF_QUANTITY_AMPLITUDE,
  power = WF_QUANTITY_POWER,
  decibel = WF_QUANTITY_DECIBEL
};

constexpr bool is_integer(DType type) { return type < DType::float32; }
constexpr bool is_complex(DType type) { return type >= DType::complex64; }

constexpr std::int64_t size_of(DType type) {
  return std::array{1, 2, 4, 8, 1, 2, 4, 4, 8, 8, 16}.at(static_cast<std::size_t>(type));
}

constexpr const char* name_of(DType type) {
  return std::array{"int8",   "int16",   "int32",   "int64",     "uint8",     "uint16",
                    "uint32", "float32", "float64", "complex64", "complex128"}
      .at(static_cast<std::size_t>(type));
}

// The real and the complex type of the precision that `type` computes in.
constexpr DType real_type(DType type) {
  const bool single = size_of(type) <= 2 || type == DType::float32 || type == DType::complex64;
  return single ? DType::float32 : DType::float64;
}
constexpr DType complex_type(DType type) {
  return real_type(type) == DType::float32 ? DType::complex64 : DType::complex128;
}

// Calls `visit` with a zero of the C++ type that holds `type`.
template <class Visit>
constexpr auto with_type(DType type, const Visit& visit) {
  if (type == DType::int8) return visit(std::int8_t{});
  if (type == DType::int16) return visit(std::int16_t{});
  if (type == DType::int32) return visit(std::int32_t{});
  if (type == DType::int64) return visit(std::int64_t{});
  if (type == DType::uint8) return visit(std::uint8_t{});
  if (type == DType::uint16) return visit(std::uint16_t{});
  if (type == DType::uint32) return visit(std::uint32_t{});
  if (type == DType::float32) return visit(float{});
  if (type == DType::float64) return visit(double{});
  if (type == DType::complex64) return visit(std::complex<float>{});
  return visit(std::complex<double>{});
}

namespace detail {

template <class T, class First, class... Rest>
constexpr wf_dtype position_of() {
  if constexpr (std::is_same_v<T, First>) {
    return 0;
  } else {
    static_assert(sizeof...(Rest) > 0, "no dtype holds this type");
    return 1 + position_of<T, Rest...>();
  }
}

}  // namespace detail

template <class T>
constexpr DType dtype_of() {
  return DType{
      detail::position_of<T, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                          std::uint32_t, float, double, std::complex<float>, std::complex<double>>()};
}

// What an axis's indices mean. The fields are described at wf_axis.
struct Axis : wf_axis {
  Axis() : wf_axis{} {
    size = sizeof(wf_axis);
    step = 1;
  }

  // Evenly spaced coordinates in a unit, such as "s".
  Axis(double spacing, std::string_view unit_name) : Axis() {
    stated = 1;
    step = spacing;
    unit_name.copy(unit, sizeof unit - 1);
  }

  double coordinate(std::int64_t index) const {
    return origin + step * static_cast<double>(index) - (wrap > 0 && index >= wrap ? period : 0);
  }
};

}  // namespace wavefuse::sdk
