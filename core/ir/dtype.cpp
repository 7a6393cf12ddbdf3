#include "ir/dtype.hpp"

#include <cmath>

namespace wavefuse::core {

std::optional<DType> dtype_named(std::string_view name) {
  for (int i = 0; i < dtype_count; i++) {
    if (dtype_facts[i].name == name) return static_cast<DType>(i);
  }
  return std::nullopt;
}

IntegerRange range_of(DType type) {
  const double count = std::ldexp(1.0, static_cast<int>(8 * size_of(type)));
  return {facts_of(type).has_sign ? -count / 2 : 0, count};
}

}  // namespace wavefuse::core
