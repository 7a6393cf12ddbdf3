// An array, thinned as it arrives to a size that can be drawn. Each cell keeps its extremes, so no peak is lost.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <string_view>
#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

struct Extremes {
  double low = std::numeric_limits<double>::infinity();  // of the finite values
  double high = -std::numeric_limits<double>::infinity();
  bool undefined = false;  // there was a NaN or +Inf; -Inf, as 0 gives in dB, only leaves a gap

  bool empty() const { return low > high; }
  void add(double value) {
    undefined = undefined || std::isnan(value) || value == std::numeric_limits<double>::infinity();
    if (std::isfinite(value)) add({value, value});
  }
  void add(const Extremes& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    undefined = undefined || other.undefined;
  }
};

// How one axis is thinned: each cell covers `stride` indices.
struct Thinning {
  Axis axis;
  int64_t length = 0;
  int64_t stride = 1;

  int64_t cells() const { return (length + stride - 1) / stride; }
  bool wraps() const { return axis.wrap > 0 && axis.wrap < length; }
  // An unshifted frequency axis is drawn in order.
  int64_t place(int64_t index) const { return wraps() ? (index + length - axis.wrap) % length : index; }
  // A recording's frequencies are shown about its centre frequency.
  double coordinate(double place) const {
    const double centre = axis.frequency != 0 && std::string_view(axis.unit) == "Hz" ? axis.centre : 0;
    return centre + axis.coordinate(wraps() ? axis.wrap : 0) + axis.step * place;
  }
};

// Rows arrive in order, and there may be any number of them.
class Thinned {
 public:
  Thinned(const Axis& row_axis, int64_t row_count, const Axis& column_axis, int64_t column_count, int64_t most_cells)
      : rows{row_axis, std::max<int64_t>(row_count, 0)}, columns{column_axis, column_count}, most_cells_(most_cells) {
    for (Thinning* each : {&rows, &columns})
      each->stride = std::max<int64_t>((each->length + most_cells - 1) / most_cells, 1);
    cells_.resize(rows.cells() * columns.cells());
  }

  // Complex values are drawn by their magnitude.
  template <class T>
  void add_rows(int64_t count, const T* values) {
    for (; count > 0; --count, ++added_) {
      if (added_ == rows.length) grow();
      Extremes* const row = cells_.data() + rows.place(added_) / rows.stride * columns.cells();
      for (int64_t column = 0; column < columns.length; ++column, ++values) {
        Extremes& cell = row[columns.place(column) / columns.stride];
        if constexpr (std::is_arithmetic_v<T>) {
          cell.add(static_cast<double>(*values));
        } else {
          cell.add(std::abs(std::complex<double>(*values)));
        }
      }
    }
  }

  const Extremes& at(int64_t row, int64_t column) const { return cells_[row * columns.cells() + column]; }
  const std::vector<Extremes>& cells() const { return cells_; }
  Extremes overall() const {
    Extremes all;
    for (const Extremes& cell : cells_) all.add(cell);
    return all;
  }
  Thinned transposed() const {
    Thinned turned = *this;
    std::swap(turned.rows, turned.columns);
    for (int64_t i = 0; i < std::ssize(cells_); ++i) turned.cells_[i] = at(i % rows.cells(), i / rows.cells());
    return turned;
  }

  Thinning rows;
  Thinning columns;

 private:
  // Adds a row to an array of unknown length, and merges pairs of cells when there are too many.
  void grow() {
    const int64_t width = columns.cells();
    if (rows.length == rows.stride * most_cells_) {
      std::vector<Extremes> merged((most_cells_ + 1) / 2 * width);
      for (int64_t i = 0; i < most_cells_ * width; ++i) merged[i / width / 2 * width + i % width].add(cells_[i]);
      cells_ = std::move(merged);
      rows.stride *= 2;
    }
    ++rows.length;
    cells_.resize(rows.cells() * width);
  }

  int64_t most_cells_;
  int64_t added_ = 0;
  std::vector<Extremes> cells_;
};

}  // namespace wavefuse::plugins
