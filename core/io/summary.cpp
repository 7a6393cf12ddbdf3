#include "io/summary.hpp"

#include <algorithm>
#include <cmath>

#include "io/samples/samples.hpp"

namespace wavefuse::core {
namespace {

void count(Summary& summary, double value) {
  if (std::isfinite(value)) {
    summary.low = std::min(summary.low, value);
    summary.high = std::max(summary.high, value);
  } else {
    ++(std::isnan(value) ? summary.nans : summary.infinities);
  }
}

double magnitude(double real, double imag) {
  const double square = real * real + imag * imag;
  if (std::isnormal(square) || std::isnan(square)) return std::sqrt(square);
  return std::hypot(real, imag);
}

}  // namespace

void Summary::add(const Summary& other) {
  *this = {std::min(low, other.low), std::max(high, other.high), nans + other.nans, infinities + other.infinities};
}

void Summary::add(DType dtype, ConstHostSpan data) {
  Summary local = *this;  // a copy stays in registers
  with_part(dtype, [&]<class Part>(Part) {
    const auto parts = parts_of<Part>(data);
    if (!is_complex(dtype)) {
      for (const Part part : parts) count(local, static_cast<double>(part));
    } else if constexpr (std::is_floating_point_v<Part>) {
      for (std::size_t i = 0; i + 1 < parts.size(); i += 2) count(local, magnitude(parts[i], parts[i + 1]));
    }
  });
  *this = local;
}

}  // namespace wavefuse::core
