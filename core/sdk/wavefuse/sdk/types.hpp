// Element types and axis information, which stages and formats share.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <vector>

#include "wavefuse/abi/types.h"

namespace wavefuse::sdk {

using Axes = std::vector<int>;
using Sizes = std::vector<std::int64_t>;

enum class DType : wf_dtype {
#define WAVEFUSE_ROW(constant, name, Part, parts) name = (constant),
  WF_DTYPES(WAVEFUSE_ROW)
#undef WAVEFUSE_ROW
};

// What an array's values measure. It chooses the default of `db`, and labels plots.
enum class Quantity : std::int32_t {
  unknown = WF_QUANTITY_UNKNOWN,
  amplitude = WF_QUANTITY_AMPLITUDE,
  power = WF_QUANTITY_POWER,
  decibel = WF_QUANTITY_DECIBEL
};

// Calls `visit` with a zero of the C++ type that holds `type`.
template <class Visit>
constexpr auto with_type(DType type, const Visit& visit) {
#define WAVEFUSE_ROW(constant, name, Part, parts) \
  if (type == DType::name) return visit(std::conditional_t<(parts) == 2, std::complex<Part>, Part>{});
  WF_DTYPES(WAVEFUSE_ROW)
#undef WAVEFUSE_ROW
  throw std::out_of_range("there is no such dtype");
}

constexpr bool is_integer(DType type) {
  return with_type(type, []<class T>(T) { return std::is_integral_v<T>; });
}
constexpr bool is_complex(DType type) {
  return with_type(type, []<class T>(T) { return !std::is_arithmetic_v<T>; });
}
constexpr std::int64_t size_of(DType type) {
  return with_type(type, []<class T>(T) { return std::int64_t{sizeof(T)}; });
}

constexpr const char* name_of(DType type) {
#define WAVEFUSE_ROW(constant, name, Part, parts) #name,
  return std::array{WF_DTYPES(WAVEFUSE_ROW)}.at(static_cast<std::size_t>(type));
#undef WAVEFUSE_ROW
}

// The real and the complex type of the precision that `type` computes in.
constexpr DType real_type(DType type) {
  const std::int64_t part = size_of(type) / (is_complex(type) ? 2 : 1);
  return part < (is_integer(type) ? 4 : 8) ? DType::float32 : DType::float64;
}
constexpr DType complex_type(DType type) {
  return real_type(type) == DType::float32 ? DType::complex64 : DType::complex128;
}

namespace detail {

// Copies a struct that starts with its size, as far as both reach. The host's may be older or newer than the plugin's.
template <class Struct>
void copy_sized(Struct& to, const Struct& from) {
  const std::uint32_t common = std::min(to.size, from.size);
  std::memcpy(&to, &from, common);
  to.size = common;
}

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
