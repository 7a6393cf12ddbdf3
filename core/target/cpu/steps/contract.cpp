// Matrix products. A block of the second factor is packed into narrow panels, and each panel meets a few rows of the
// first in registers. Complex values are pairs of real ones, and a complex factor is packed as a real 2 by 2 matrix.
#include "ir/ops/contract.hpp"

#include <array>

#include "target/cpu/steps/shares.hpp"
#include "target/cpu/steps/vectors.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

constexpr std::int64_t rows_at_once = 6;  // times two vectors, which leaves four of sixteen registers
constexpr std::int64_t block_rows = 128 * rows_at_once;
constexpr std::int64_t block_terms = 128;  // summed in registers, and few enough to keep the error small
constexpr std::int64_t block_columns = 256;

// In real numbers, as the first factor and the result hold them.
struct Product {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t terms;
  int first_parts;
  int second_parts;
};

template <class T>
constexpr std::int64_t panel_width = 2 * Vector<T>::lanes;

template <class T>
void pack_panels(const Product& product, const T* second, Range terms, Range columns, T* panels) {
  constexpr std::int64_t width = panel_width<T>;
  const std::int64_t row_length = product.terms / product.first_parts * product.second_parts;
  if (columns.size() % width != 0)
    std::fill_n(panels + columns.size() / width * width * block_terms, width * block_terms, T{0});
  for (std::int64_t j = 0; j < columns.size(); ++j) {
    T* to = panels + j / width * width * block_terms + j % width;
    const T* from = second + (columns.begin + j) / product.second_parts * row_length;
    const std::int64_t imaginary = j % product.second_parts;
    for (std::int64_t k = terms.begin; k < terms.end; ++k, to += width) {
      if (product.first_parts == 1) {
        *to = from[k * product.second_parts + imaginary];
      } else {
        *to = imaginary == 0 && k % 2 == 1 ? -from[k] : from[k ^ imaginary];
      }
    }
  }
}

template <class T>
using Sums = std::array<std::array<Vector<T>, 2>, rows_at_once>;

template <class T>
void multiply_panel(const std::array<const T*, rows_at_once>& rows, const T* panel, std::int64_t terms, Sums<T>& out) {
  Sums<T> sums{};
  for (std::int64_t k = 0; k < terms; ++k) {
    Vector<T> left;
    Vector<T> right;
    left.load(panel + k * panel_width<T>);
    right.load(panel + k * panel_width<T> + Vector<T>::lanes);
#pragma GCC unroll 6
    for (std::int64_t i = 0; i < rows_at_once; ++i) {
      sums[i][0].value += left.value * rows[i][k];
      sums[i][1].value += right.value * rows[i][k];
    }
  }
  out = sums;
}

template <class T>
void multiply_block(Product product, const T* first, const T* second, T* result, Range rows, Range columns, T* panels) {
  constexpr std::int64_t width = panel_width<T>;
  for (std::int64_t term = 0; term < product.terms; term += block_terms) {
    const Range terms{term, std::min(term + block_terms, product.terms)};
    pack_panels(product, second, terms, columns, panels);
    for (std::int64_t row = rows.begin; row < rows.end; row += rows_at_once) {
      std::array<const T*, rows_at_once> own;
      for (std::int64_t i = 0; i < rows_at_once; ++i)
        own[i] = first + std::min(row + i, rows.end - 1) * product.terms + term;
      for (std::int64_t column = 0; column < columns.size(); column += width) {
        Sums<T> sums;
        multiply_panel(own, panels + column * block_terms, terms.size(), sums);
        for (std::int64_t i = 0; i < std::min(rows_at_once, rows.end - row); ++i) {
          std::array<T, width> values;
          std::memcpy(values.data(), sums[i].data(), sizeof values);
          T* to = result + (row + i) * product.columns + columns.begin + column;
          const auto put = [&](std::int64_t count) {
            for (std::int64_t j = 0; j < count; ++j) to[j] = term == 0 ? values[j] : to[j] + values[j];
          };
          column + width <= columns.size() ? put(width) : put(columns.size() - column);
        }
      }
    }
  }
}

StepRunner product_runner(const OperationStep& step, const std::vector<Buffer>& buffers) {
  const Sizes& sizes = step.outputs[0].sizes;
  const int first_parts = part_count(buffers[step.inputs[0].buffer].dtype);
  const int second_parts = part_count(buffers[step.inputs[1].buffer].dtype);
  const std::int64_t terms = step.inputs[0].sizes.back();
  const Product product{sizes[sizes.size() - 2], sizes.back() * second_parts, terms * first_parts, first_parts,
                        second_parts};
  const std::int64_t down = ceil_div(product.rows, block_rows);
  const std::int64_t across = ceil_div(product.columns, block_columns);
  const std::int64_t blocks = element_count(sizes) / product.rows / sizes.back() * down * across;

  return with_floating_part(buffers[step.outputs[0].buffer].dtype, [&]<class T>(T) {
    const Shares shares(blocks, ceil_div(element_count(sizes), blocks) * ceil_div(terms, 16),
                        block_terms * block_columns * std::int64_t{sizeof(T)});
    return shares.runner([=, multiply = fastest<multiply_block<T>>()](Run& run, std::int64_t block, void* panels) {
      const std::int64_t matrix = block / across / down;
      const std::int64_t row = block / across % down * block_rows;
      const std::int64_t column = block % across * block_columns;
      multiply(product, data_of<T>(run, step.inputs[0]) + matrix * product.rows * product.terms,
               data_of<T>(run, step.inputs[1]) + matrix * product.columns * terms,
               data_of<T>(run, step.outputs[0]) + matrix * product.rows * product.columns,
               {row, std::min(row + block_rows, product.rows)},
               {column, std::min(column + block_columns, product.columns)}, static_cast<T*>(panels));
    });
  });
}

// A complex first factor with a real second would be packed with zeros, which turn an infinity into NaN.
bool fills_registers(const NodeView& view) {
  const Node& first = view.arg(0);
  const int last = first.rank() - 1;
  return (is_complex(view.arg(1).dtype) || !is_complex(first.dtype)) &&
         std::min({length_of(first, last), length_of(first, last - 1), length_of(view.node, last)}) >= 4;
}

}  // namespace

const StepCode contract_step{product_runner, fills_registers};

}  // namespace wavefuse::core::cpu
