// The dtypes and what is known of each. All of it follows from the ABI's table, WF_DTYPES.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <type_traits>

#include "wavefuse/abi/types.h"

namespace wavefuse::core {

enum class DType : std::uint8_t {
#define WAVEFUSE_ROW(constant, name, Part, parts) name = (constant),
  WF_DTYPES(WAVEFUSE_ROW)
#undef WAVEFUSE_ROW
};

struct DTypeFacts {
  std::string_view name;
  int part_bytes;
  int parts;
  bool integer;
  bool has_sign;
};

inline constexpr std::array dtype_facts{
#define WAVEFUSE_ROW(constant, name, Part, parts) \
  DTypeFacts{#name, sizeof(Part), parts, std::is_integral_v<Part>, std::is_signed_v<Part>},
    WF_DTYPES(WAVEFUSE_ROW)
#undef WAVEFUSE_ROW
};
inline constexpr int dtype_count = dtype_facts.size();

constexpr const DTypeFacts& facts_of(DType type) { return dtype_facts.at(static_cast<std::size_t>(type)); }
constexpr std::string_view name_of(DType type) { return facts_of(type).name; }
constexpr int part_count(DType type) { return facts_of(type).parts; }
constexpr std::int64_t size_of(DType type) { return std::int64_t{facts_of(type).part_bytes} * part_count(type); }
constexpr bool is_integer(DType type) { return facts_of(type).integer; }
constexpr bool is_complex(DType type) { return part_count(type) == 2; }
// Whether arithmetic on it is in double precision, as it is for integers of 32 bits or more.
constexpr bool is_double(DType type) { return facts_of(type).part_bytes >= (is_integer(type) ? 4 : 8); }

constexpr DType floating_type(bool complex, bool wide) {
  if (complex) return wide ? DType::complex128 : DType::complex64;
  return wide ? DType::float64 : DType::float32;
}
constexpr DType real_type(DType type) { return floating_type(false, is_double(type)); }
constexpr DType complex_type(DType type) { return floating_type(true, is_double(type)); }

std::optional<DType> dtype_named(std::string_view name);

// An integer type holds `count` values, from `lowest` up.
struct IntegerRange {
  double lowest;
  double count;
};
IntegerRange range_of(DType type);

// Calls `visit` with a zero of the type of the dtype's real part.
template <class Visit>
auto with_part(DType type, Visit visit) {
  switch (type) {
#define WAVEFUSE_ROW(constant, name, Part, parts) \
  case DType::name:                               \
    return visit(static_cast<Part>(0));
    WF_DTYPES(WAVEFUSE_ROW)
#undef WAVEFUSE_ROW
  }
  throw std::logic_error("there is no such dtype");
}

// The same for the type that it computes in.
template <class Visit>
auto with_floating_part(DType type, Visit visit) {
  return is_double(type) ? visit(double{}) : visit(float{});
}

}  // namespace wavefuse::core
