#pragma once

#include <complex>
#include <numbers>
#include <vector>

#include "ir/extent.hpp"

namespace wavefuse::core::cpu {

// Powers of exp(-2 pi i / n), each as the product of entries from two tables of about sqrt(n).
class UnitRoots {
 public:
  explicit UnitRoots(std::int64_t n) : n_(n) {
    while ((n - 1) >> (2 * shift_) != 0) ++shift_;
    for (std::int64_t k = 0; k < std::int64_t{1} << shift_; ++k) {
      fine_.push_back(exactly(k));
      coarse_.push_back(exactly(k << shift_));
    }
  }

  std::complex<double> power(std::int64_t row, std::int64_t column) const {
    __extension__ using Wide = __int128;
    std::int64_t k = 0;
    if (__builtin_mul_overflow(row, column, &k)) k = static_cast<std::int64_t>(Wide{row} * column % n_);
    if (k < 0 || k >= n_) k = floor_mod(k, n_);
    return coarse_[k >> shift_] * fine_[k & ((std::int64_t{1} << shift_) - 1)];
  }

 private:
  std::complex<double> exactly(std::int64_t k) const {
    return std::complex<double>(std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / n_));
  }

  std::int64_t n_;
  int shift_ = 0;
  std::vector<std::complex<double>> fine_;
  std::vector<std::complex<double>> coarse_;
};

}  // namespace wavefuse::core::cpu
