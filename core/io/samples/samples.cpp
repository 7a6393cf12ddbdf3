#include "io/samples/samples.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "ir/error.hpp"

namespace wavefuse::core {
namespace {

template <class To>
To narrowed(double value, double if_nan, std::int64_t& saturated) {
  if constexpr (std::is_floating_point_v<To>) {
    return static_cast<To>(value);
  } else {
    using Limits = std::numeric_limits<To>;
    value = std::nearbyint(std::isnan(value) ? if_nan : value);
    const bool low = value < static_cast<double>(Limits::min());
    const bool high = value >= static_cast<double>(Limits::max()) + 1;
    saturated += low || high ? 1 : 0;
    return low ? Limits::min() : high ? Limits::max() : static_cast<To>(value);
  }
}

}  // namespace

Number number_at(DType dtype, ConstHostSpan data, std::size_t index) {
  return with_part(dtype, [&]<class Part>(Part) {
    const auto parts = parts_of<Part>(data);
    if constexpr (std::is_integral_v<Part>) {
      return Number::integer(parts[index]);
    } else {
      return is_complex(dtype) ? Number{{parts[2 * index], parts[2 * index + 1]}, true} : Number::real(parts[index]);
    }
  });
}

std::int64_t convert_parts(DType from_type, ConstHostSpan from, DType to_type, HostSpan to, double scale,
                           double offset) {
  const std::size_t total = from.size() / size_of(from_type) * (is_complex(from_type) ? 2 : 1);
  std::array<double, 1024> block{};
  std::int64_t saturated = 0;
  for (std::size_t start = 0; start < total; start += block.size()) {
    const std::size_t count = std::min(block.size(), total - start);
    with_part(from_type, [&]<class Part>(Part) {
      const auto parts = parts_of<Part>(from).subspan(start, count);
      std::transform(parts.begin(), parts.end(), block.begin(),
                     [&](Part part) { return static_cast<double>(part) / scale + offset; });
    });
    with_part(to_type, [&]<class Part>(Part) {
      std::transform(block.begin(), block.begin() + count, reinterpret_cast<Part*>(to.data()) + start,
                     [&](double value) { return narrowed<Part>(value, offset, saturated); });
    });
  }
  return saturated;
}

}  // namespace wavefuse::core
