#include "io/summary.hpp"

#include <algorithm>
#include <array>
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

// The least and the greatest of `measure(i)`, and NaN if any is not finite. Several lanes make vectors of it.
template <class T>
std::pair<T, T> range_of(std::size_t count, const auto& measure) {
  constexpr std::size_t lanes = 64 / sizeof(T);
  std::array<T, lanes> low;
  low.fill(measure(0));
  std::array<T, lanes> high = low;
  std::array<T, lanes> zero{};
  const auto meet = [&](std::size_t lane, T value) {
    low[lane] = value < low[lane] ? value : low[lane];
    high[lane] = value > high[lane] ? value : high[lane];
    zero[lane] += value * 0;
  };
  std::size_t done = 0;
  for (; done + lanes <= count; done += lanes) {
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < lanes; ++lane) meet(lane, measure(done + lane));
  }
  for (; done < count; ++done) meet(0, measure(done));
  const bool finite = std::ranges::all_of(zero, [](T each) { return each == 0; });
  return {finite ? std::ranges::min(low) : NAN, std::ranges::max(high)};
}

// The ends of the range stand for all the values, unless some are special.
template <class Part>
void add_real(Summary& summary, std::span<const Part> parts) {
  using T = std::conditional_t<sizeof(Part) < 4 || std::is_same_v<Part, float>, float, double>;
  const auto [low, high] = range_of<T>(parts.size(), [&](std::size_t i) { return static_cast<T>(parts[i]); });
  if (!std::isnan(low)) return summary.add({low, high});
  for (const Part part : parts) count(summary, static_cast<double>(part));
}

template <class Part>
void add_complex(Summary& summary, std::span<const Part> parts) {
  const auto [low, high] = range_of<double>(parts.size() / 2, [&](std::size_t i) {
    const double real = parts[2 * i];
    const double imag = parts[2 * i + 1];
    return real * real + imag * imag;
  });
  if (std::isnormal(low)) return summary.add({std::sqrt(low), std::sqrt(high)});
  for (std::size_t i = 0; i < parts.size(); i += 2) count(summary, magnitude(parts[i], parts[i + 1]));
}

}  // namespace

void Summary::add(const Summary& other) {
  *this = {std::min(low, other.low), std::max(high, other.high), nans + other.nans, infinities + other.infinities};
}

void Summary::add(DType dtype, ConstHostSpan data) {
  constexpr std::size_t at_once = 4096;
  with_part(dtype, [&]<class Part>(Part) {
    const std::span<const Part> all = parts_of<Part>(data);
    for (std::size_t done = 0; done < all.size(); done += at_once) {
      const std::span<const Part> parts = all.subspan(done, std::min(at_once, all.size() - done));
      if (!is_complex(dtype)) {
        add_real(*this, parts);
      } else if constexpr (std::is_floating_point_v<Part>) {
        add_complex(*this, parts);
      }
    }
  });
}

}  // namespace wavefuse::core
