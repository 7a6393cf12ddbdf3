#include "target/cpu/strips/operations.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ir/dtype.hpp"
#include "ir/links.hpp"
#include "target/cpu/fft/unit_roots.hpp"
#include "target/cpu/strips/elementwise.hpp"

namespace wavefuse::core::cpu {
namespace {

using Offsets = std::array<std::int64_t, strip_capacity>;

std::int64_t place_of(const Block& block, const Block& strip) {
  return std::int64_t{block.first_row} * strip.columns + block.first_column;
}

}  // namespace

Operation scalar_operation(std::complex<double> value, DType dtype) {
  const DType wide = floating_type(is_complex(dtype), true);
  return [value, cast = element_loop(ScalarOp::cast, dtype, {wide})](const Frame&, Block, std::byte* out) {
    cast(out, &value, nullptr, nullptr, 1);
    return out;
  };
}

Operation position_operation(StripIndex index) {
  return [index = std::move(index), count_up = counting_loop()](const Frame& frame, Block strip, std::byte* out) {
    if (!index.is_scattered()) {
      index.for_each_piece(frame, strip, [&](const Block& block, const Linear& linear) {
        for (std::int64_t row = 0; row < block.rows; ++row) {
          count_up(reinterpret_cast<double*>(out) + place_of(block, strip) + row * strip.columns,
                   static_cast<double>(linear.first + row * linear.strides.row),
                   static_cast<double>(linear.strides.column), block.columns);
        }
      });
      return out;
    }
    Offsets positions;
    index.evaluate(frame, strip, positions.data());
    std::copy_n(positions.begin(), strip.count(), reinterpret_cast<double*>(out));
    return out;
  };
}

Operation twiddle_operation(StripIndex row, StripIndex column, std::int64_t n, DType dtype) {
  return with_floating_part(dtype, [&]<class T>(T) -> Operation {
    return [row = std::move(row), column = std::move(column), roots = UnitRoots(n)](const Frame& frame, Block strip,
                                                                                    std::byte* out) {
      Offsets rows;
      Offsets columns;
      row.evaluate(frame, strip, rows.data());
      column.evaluate(frame, strip, columns.data());
      auto* results = reinterpret_cast<std::complex<T>*>(out);
      for (int i = 0; i < strip.count(); ++i) results[i] = std::complex<T>(roots.power(rows[i], columns[i]));
      return out;
    };
  });
}

Operation load_operation(BufferId buffer, StripIndex offset, DType dtype, bool borrow) {
  const Mover mover(dtype);
  if (offset.is_scattered()) {
    return [=, offset = std::move(offset)](const Frame& frame, Block strip, std::byte* out) {
      Offsets offsets;
      offset.evaluate(frame, strip, offsets.data());
      mover.gather(out, frame.address(buffer), offsets.data(), strip.count());
      return out;
    };
  }
  return [=, offset = std::move(offset), size = size_of(dtype)](const Frame& frame, Block strip, std::byte* out) {
    const std::byte* result = out;
    offset.for_each_piece(frame, strip, [&](const Block& block, const Linear& linear) {
      const std::byte* from = frame.address(buffer) + linear.first * size;
      if (borrow && block.count() == strip.count() && linear.is_dense(block)) {
        result = from;
      } else {
        mover.copy(
            {out + place_of(block, strip) * size, {strip.columns, 1}, from, linear.strides, block.rows, block.columns});
      }
    });
    return result;
  };
}

Operation select_operation(StripIndex index, std::int64_t count, ValueId inside, ValueId outside, DType dtype) {
  return [=, index = std::move(index), mover = Mover(dtype), size = size_of(dtype)](
             const Frame& frame, Block strip, std::byte* out) -> const std::byte* {
    if (const Holds holds = index.lies_below(count, frame, strip); holds != Holds::in_part)
      return frame.values[holds == Holds::everywhere ? inside : outside];
    if (index.is_scattered()) {
      Offsets places;
      index.evaluate(frame, strip, places.data());
      std::array<bool, strip_capacity> mask;
      for (int i = 0; i < strip.count(); ++i) mask[i] = places[i] >= 0 && places[i] < count;
      std::memcpy(out, frame.values[outside], strip.count() * size);
      mover.blend(out, frame.values[inside], mask.data(), strip.count());
      return out;
    }
    index.for_each_piece(frame, strip, [&](const Block& block, const Linear& linear) {
      const int rows = linear.strides.row == 0 ? block.rows : 1;  // that choose alike
      for (int row = 0; row < block.rows; row += rows) {
        const auto copy = [&](ValueId source, std::int64_t first, std::int64_t end) {
          const std::int64_t at = (place_of(block, strip) + std::int64_t{row} * strip.columns + first) * size;
          if (end > first) {
            mover.copy({out + at,
                        {strip.columns, 1},
                        frame.values[source] + at,
                        {strip.columns, 1},
                        rows,
                        static_cast<int>(end - first)});
          }
        };
        const Range in = columns_within(linear.first + row * linear.strides.row, linear.strides.column, count, block);
        copy(outside, 0, in.begin);
        copy(inside, in.begin, in.end);
        copy(outside, in.end, block.columns);
      }
    });
    return out;
  };
}

Operation spread_operation(ValueId value, DType dtype) {
  return [value, mover = Mover(dtype)](const Frame& frame, Block strip, std::byte* out) {
    mover.copy({out, {0, 1}, frame.values[value], {0, 0}, 1, strip.count()});
    return out;
  };
}

Writer store_writer(const Nest& nest, StripIndex offset, DType dtype) {
  const BufferId buffer = nest.buffer;
  const std::optional<ReduceOp> fold = nest.fold;
  const bool streams = nest.streams;
  const Mover mover(dtype);
  const MoveLoop move = fold ? fold_loop(*fold, dtype) : mover.copy;
  const std::int64_t size = size_of(dtype);
  const std::int64_t stored_size = fold ? size_of(floating_type(is_complex(dtype), true)) : size;
  return [=, offset = std::move(offset)](const Frame& frame, Block strip, const std::byte* values, const bool* mask) {
    std::byte* memory = frame.address(buffer);
    if (mask == nullptr && !offset.is_scattered()) {
      return offset.for_each_piece(frame, strip, [&](const Block& block, const Linear& linear) {
        const std::byte* from = values + place_of(block, strip) * size;
        if (streams && linear.is_dense(block) && (block.rows == 1 || block.columns == strip.columns) &&
            block.count() * size >= 512) {
          return stream_bytes(memory + linear.first * size, from, block.count() * size);
        }
        move(
            {memory + linear.first * stored_size, linear.strides, from, {strip.columns, 1}, block.rows, block.columns});
      });
    }
    std::array<bool, strip_capacity> everywhere;
    std::fill_n(everywhere.begin(), strip.count(), true);
    Offsets offsets;
    offset.evaluate(frame, strip, offsets.data());
    mover.scatter(memory, offsets.data(), values, mask == nullptr ? everywhere.data() : mask, strip.count());
  };
}

}  // namespace wavefuse::core::cpu
