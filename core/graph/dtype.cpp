#include "graph/dtype.hpp"

#include <array>
#include <cmath>

namespace wavefuse::core {
namespace {

struct Description {
  std::string_view name;
  std::int64_t bytes;
};
constexpr std::array<Description, dtype_count> descriptions{{{"int8", 1},
                                                             {"int16", 2},
                                                             {"int32", 4},
                                                             {"int64", 8},
                                                             {"uint8", 1},
                                                             {"uint16", 2},
                                                             {"uint32", 4},
                                                             {"float32", 4},
                                                             {"float64", 8},
                                                             {"complex64", 8},
                                                             {"complex128", 16}}};

}  // namespace

std::int64_t size_of(DType type) { return descriptions.at(static_cast<int>(type)).bytes; }
std::string_view name_of(DType type) { return descriptions.at(static_cast<int>(type)).name; }

std::optional<DType> dtype_named(std::string_view name) {
  for (int i = 0; i < dtype_count; i++) {
    if (descriptions[i].name == name) return static_cast<DType>(i);
  }
  return std::nullopt;
}

IntegerRange range_of(DType type) {
  const double count = std::ldexp(1.0, static_cast<int>(8 * size_of(type)));
  return {type >= DType::uint8 ? 0 : -count / 2, count};
}

}  // namespace wavefuse::core
