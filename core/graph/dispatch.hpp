// From a run-time dtype to a C++ type.
#pragma once

#include <cstdint>

#include "graph/dtype.hpp"

namespace wavefuse::core {

// Calls `visit` with a zero of the type of the dtype's real part.
template <class Visit>
auto with_floating_part(DType type, Visit visit) {
  return is_double(type) ? visit(double{}) : visit(float{});
}

// The same, where the dtype may be an integer.
template <class Visit>
auto with_part(DType type, Visit visit) {
  if (type == DType::int8) return visit(std::int8_t{});
  if (type == DType::int16) return visit(std::int16_t{});
  if (type == DType::int32) return visit(std::int32_t{});
  if (type == DType::int64) return visit(std::int64_t{});
  if (type == DType::uint8) return visit(std::uint8_t{});
  if (type == DType::uint16) return visit(std::uint16_t{});
  if (type == DType::uint32) return visit(std::uint32_t{});
  return with_floating_part(type, visit);
}

constexpr int part_count(DType type) { return is_complex(type) ? 2 : 1; }

}  // namespace wavefuse::core
