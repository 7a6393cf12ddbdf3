#include "target/cpu/product/multiply.hpp"

#include <algorithm>
#include <array>

#include "ir/dtype.hpp"
#include "target/cpu/steps/vectors.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

constexpr std::int64_t terms_at_once = 128;  // summed in registers, and few enough to keep the error small

template <class T>
using Sums = std::array<std::array<Vector<T>, 2>, rows_at_once>;

template <class T, int Parts>
void multiply_panel(const BlockProduct& product, const std::array<const T*, rows_at_once>& rows, const T* panel,
                    std::int64_t terms, bool adds, T* to) {
  constexpr std::int64_t lanes = Vector<T>::lanes;
  const std::int64_t pitch = product.pitch;
  const std::int64_t step = product.left_strides.column;
  Sums<T> sums{};
#pragma GCC unroll 2
  for (std::int64_t k = 0, at = 0; k < terms; ++k, at += step, panel += pitch) {
    Vector<T> first;
    Vector<T> second;
    first.load(panel);
    second.load(panel + lanes);
#pragma GCC unroll 6
    for (std::int64_t i = 0; i < rows_at_once; ++i) {
      sums[i][0].value += first.value * rows[i][at];
      sums[i][1].value += second.value * rows[i][at];
    }
  }
#pragma GCC unroll 6
  for (std::int64_t i = 0; i < rows_at_once; i += Parts, to += pitch) {
#pragma GCC unroll 2
    for (std::int64_t half = 0; half < 2; ++half) {
      if constexpr (Parts == 2) sums[i][half].add_turned(sums[i + 1][half]);
      Vector<T> before{};
      if (adds) before.load(to + half * lanes);
      before.value += sums[i][half].value;
      before.store(to + half * lanes);
    }
  }
}

template <class T, int Parts>
void multiply(BlockProduct product) {
  constexpr std::int64_t width = panel_bytes / sizeof(T);
  const auto* left = reinterpret_cast<const T*>(product.left);
  const auto* right = reinterpret_cast<const T*>(product.right);
  for (std::int64_t term = 0; term < product.terms; term += terms_at_once) {
    for (std::int64_t row = 0; row < product.rows; row += rows_at_once) {
      std::array<const T*, rows_at_once> rows;
      for (std::int64_t i = 0; i < rows_at_once; ++i) {
        rows[i] = left + std::min(row + i, product.rows - 1) / Parts * product.left_strides.row + i % Parts +
                  term * product.left_strides.column;
      }
      for (std::int64_t column = 0; column < product.columns; column += width) {
        multiply_panel<T, Parts>(product, rows, right + term * product.pitch + column,
                                 std::min(terms_at_once, product.terms - term), product.adds || term > 0,
                                 reinterpret_cast<T*>(product.sums) + row / Parts * product.pitch + column);
      }
    }
  }
}

}  // namespace

ProductLoop product_loop(DType left) {
  return with_floating_part(
      left, [&]<class T>(T) { return is_complex(left) ? fastest<multiply<T, 2>>() : fastest<multiply<T, 1>>(); });
}

}  // namespace wavefuse::core::cpu
