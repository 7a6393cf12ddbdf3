#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "wavefuse/abi/types.h"

namespace wavefuse::core {

enum class DType : std::uint8_t {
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
inline constexpr int dtype_count = WF_COMPLEX128 + 1;

constexpr bool is_integer(DType type) { return type < DType::float32; }
constexpr bool is_complex(DType type) { return type >= DType::complex64; }

// Whether arithmetic on it is in double precision, as it is for integers of 32 bits or more.
constexpr bool is_double(DType type) {
  return type == DType::float64 || type == DType::complex128 || type == DType::int32 || type == DType::uint32 ||
         type == DType::int64;
}

constexpr DType floating_type(bool complex, bool wide) {
  if (complex) return wide ? DType::complex128 : DType::complex64;
  return wide ? DType::float64 : DType::float32;
}
constexpr DType real_type(DType type) { return floating_type(false, is_double(type)); }
constexpr DType complex_type(DType type) { return floating_type(true, is_double(type)); }

std::int64_t size_of(DType type);
std::string_view name_of(DType type);
std::optional<DType> dtype_named(std::string_view name);

// An integer type holds `count` values, from `lowest` up.
struct IntegerRange {
  double lowest;
  double count;
};
IntegerRange range_of(DType type);

}  // namespace wavefuse::core
