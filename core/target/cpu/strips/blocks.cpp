#include "target/cpu/strips/blocks.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "ir/dtype.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

// A stride of 0 here stands for the one that the move gives.
template <std::int64_t Size, std::int64_t ToStride, std::int64_t FromStride>
void copy_rows(const Move& move) {
  const std::int64_t to_step = Size * (ToStride != 0 ? ToStride : move.to_strides.column);
  const std::int64_t from_step = Size * (FromStride != 0 ? FromStride : move.from_strides.column);
  const std::int64_t columns = move.columns;
  for (int row = 0; row < move.rows; ++row) {
    std::byte* to = move.to + row * move.to_strides.row * Size;
    const std::byte* from = move.from + row * move.from_strides.row * Size;
    WAVEFUSE_INDEPENDENT
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < columns; ++i) {
      std::array<std::byte, Size> element;
      std::memcpy(element.data(), from + i * from_step, Size);
      std::memcpy(to + i * to_step, element.data(), Size);
    }
  }
}

template <std::int64_t Size>
void fill_rows(const Move& move) {
  const std::int64_t columns = move.columns;
  for (int row = 0; row < move.rows; ++row) {
    std::byte* to = move.to + row * move.to_strides.row * Size;
    std::array<std::byte, Size> element;
    std::memcpy(element.data(), move.from + row * move.from_strides.row * Size, Size);
    for (std::int64_t i = 0; i < columns; ++i) std::memcpy(to + i * Size, element.data(), Size);
  }
}

// The compiler has vector forms for each of the two steps, but not for both at once.
template <std::int64_t Size>
void copy_alternate_backwards(const Move& move) {
  constexpr int piece = 256;
  std::array<std::byte, piece * Size> forwards;
  for (std::int64_t row = 0; row < move.rows; ++row) {
    for (std::int64_t done = 0; done < move.columns; done += piece) {
      const auto count = static_cast<int>(std::min<std::int64_t>(piece, move.columns - done));
      const std::byte* lowest = move.from + (row * move.from_strides.row - 2 * (done + count - 1)) * Size;
      copy_rows<Size, 1, 2>({forwards.data(), {}, lowest, {}, 1, count});
      copy_rows<Size, 1, -1>(
          {move.to + (row * move.to_strides.row + done) * Size, {}, &forwards[(count - 1) * Size], {}, 1, count});
    }
  }
}

// How badly the cache takes a loop with this step. Multiples of a large power of two meet in a few of its sets.
std::int64_t distance_of(std::int64_t step_bytes) { return std::abs(step_bytes) * (step_bytes % 1024 == 0 ? 16 : 1); }

// Of dense rows into dense columns, in squares of one short vector a side.
template <class Word>
void transpose(const Move& move) {
  constexpr int side = 16 / sizeof(Word);
  constexpr std::int64_t size = sizeof(Word);
  using Line [[gnu::vector_size(16)]] = Word;
  const std::int64_t to_pitch = move.to_strides.column * size;
  const std::int64_t from_pitch = move.from_strides.row * size;
  const int rows = move.rows / side * side;
  const int columns = move.columns / side * side;
  struct Loop {
    int count;
    std::int64_t from_step;
    std::int64_t to_step;
  };
  Loop outer{rows / side, side * from_pitch, side * size};
  Loop inner{columns / side, side * size, side * to_pitch};
  // The inner loop takes the shorter steps, as in `copy`.
  if (distance_of(from_pitch) < distance_of(to_pitch)) std::swap(outer, inner);
  for (std::int64_t i = 0; i < outer.count; ++i) {
    const std::byte* from = move.from + i * outer.from_step;
    std::byte* to = move.to + i * outer.to_step;
    for (int j = 0; j < inner.count; ++j, from += inner.from_step, to += inner.to_step) {
      const auto line = [&](int k) {
        Line value;
        std::memcpy(&value, from + k * from_pitch, sizeof value);
        return value;
      };
      const auto put = [&](int k, Line value) { std::memcpy(to + k * to_pitch, &value, sizeof value); };
      if constexpr (side == 2) {
        const Line a = line(0);
        const Line b = line(1);
        put(0, __builtin_shufflevector(a, b, 0, 2));
        put(1, __builtin_shufflevector(a, b, 1, 3));
      } else {
        const auto low = [](Line a, Line b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); };
        const auto high = [](Line a, Line b) { return __builtin_shufflevector(a, b, 2, 6, 3, 7); };
        const Line a = low(line(0), line(2));
        const Line b = low(line(1), line(3));
        const Line c = high(line(0), line(2));
        const Line d = high(line(1), line(3));
        put(0, low(a, b));
        put(1, high(a, b));
        put(2, low(c, d));
        put(3, high(c, d));
      }
    }
  }
  const auto rest = [&](std::int64_t row, std::int64_t column, int height, int width) {
    copy_rows<size, 0, 1>({move.to + row * size + column * to_pitch, move.to_strides,
                           move.from + row * from_pitch + column * size, move.from_strides, height, width});
  };
  rest(0, columns, columns < move.columns ? rows : 0, move.columns - columns);
  rest(rows, 0, move.rows - rows, move.columns);
}

void swap_loops(Move& move) {
  std::swap(move.to_strides.row, move.to_strides.column);
  std::swap(move.from_strides.row, move.from_strides.column);
  std::swap(move.rows, move.columns);
}

template <std::int64_t Size>
void copy(Move move) {
  Strides& to = move.to_strides;
  Strides& from = move.from_strides;
  if (to.column == 1 && from.column == 0) return fill_rows<Size>(move);
  if (to.column == 1 && from.column == 1) return copy_rows<Size, 1, 1>(move);
  if (to.column == 1 && from.column == 2) return copy_rows<Size, 1, 2>(move);
  if (to.column == 1 && from.column == -1) return copy_rows<Size, 1, -1>(move);
  if (to.column == 1 && from.column == -2) return copy_alternate_backwards<Size>(move);
  if constexpr (Size == 4 || Size == 8) {
    if (std::min(move.rows, move.columns) >= 4) {
      if (to.column == 1 && from.row == 1) swap_loops(move);
      if (to.row == 1 && from.column == 1) return transpose<std::conditional_t<Size == 4, float, double>>(move);
    }
  }
  // The inner loop takes the shorter steps, so that a cache line is finished before others can evict it.
  if (move.rows >= 8 && distance_of(to.row * Size) + distance_of(from.row * Size) <
                            distance_of(to.column * Size) + distance_of(from.column * Size))
    swap_loops(move);
  copy_rows<Size, 0, 0>(move);
}

template <std::int64_t Size>
void gather(std::byte* to, const std::byte* from, const std::int64_t* offsets, int count) {
  for (int i = 0; i < count; ++i) std::memcpy(to + i * Size, from + offsets[i] * Size, Size);
}

template <std::int64_t Size>
void scatter(std::byte* to, const std::int64_t* offsets, const std::byte* from, const bool* mask, int count) {
  for (int i = 0; i < count; ++i) {
    if (mask[i]) std::memmove(to + offsets[i] * Size, from + i * Size, Size);
  }
}

template <std::int64_t Size>
void blend(std::byte* to, const std::byte* from, const bool* mask, int count) {
  for (int i = 0; i < count; ++i) {
    if (mask[i]) std::memcpy(to + i * Size, from + i * Size, Size);
  }
}

template <std::int64_t Size>
void choose_loops(Mover& mover) {
  mover.copy = fastest<copy<Size>>();
  mover.gather = gather<Size>;
  mover.scatter = scatter<Size>;
  mover.blend = blend<Size>;
}

void count_up(double* out, double first, double step, int count) {
  for (int i = 0; i < count; ++i) out[i] = first + i * step;
}

template <ReduceOp Op, class Total>
Total combined(Total total, std::type_identity_t<Total> value) {
  if constexpr (Op == ReduceOp::sum) return total + value;
  // As two choices this becomes vector instructions, and as one with `||` it does not.
  const Total best = (Op == ReduceOp::min ? value < total : value > total) ? value : total;
  return std::isnan(value) ? value : best;
}

template <ReduceOp Op, class Total, class T>
void fold_each(Total* totals, const T* values, std::int64_t count) {
  WAVEFUSE_INDEPENDENT
  for (std::int64_t i = 0; i < count; ++i) totals[i] = combined<Op>(totals[i], values[i]);
}

template <ReduceOp Op, class T, int Parts>
void fold_into_one(double* total, const T* values, std::int64_t count) {
  using Lane = std::conditional_t<Op == ReduceOp::sum, double, T>;
  constexpr int width = 128 / sizeof(Lane);
  std::int64_t done = 0;
  if (count >= width) {
    std::array<Lane, width> lanes;
    std::copy_n(values, width, lanes.begin());
    for (done = width; done + width <= count; done += width) {
#pragma GCC unroll 1
      for (int i = 0; i < width; ++i) lanes[i] = combined<Op>(lanes[i], values[done + i]);
    }
    for (int half = width / 2; half >= Parts; half /= 2) fold_each<Op>(lanes.data(), lanes.data() + half, half);
    fold_each<Op>(total, lanes.data(), Parts);
  }
  for (; done < count; done += Parts) fold_each<Op>(total, values + done, Parts);
}

template <ReduceOp Op, class T, int Parts>
void fold(Move move) {
  const std::int64_t count = std::int64_t{move.columns} * Parts;
  const std::int64_t step = move.to_strides.column;
  for (int row = 0; row < move.rows; ++row) {
    double* totals = reinterpret_cast<double*>(move.to) + row * move.to_strides.row * Parts;
    const T* values = reinterpret_cast<const T*>(move.from) + row * move.from_strides.row * Parts;
    if (step == 0) {
      fold_into_one<Op, T, Parts>(totals, values, count);
    } else if (step == 1) {
      fold_each<Op>(totals, values, count);
    } else {
      for (std::int64_t i = 0; i < count; i += Parts) fold_each<Op>(totals + i * step, values + i, Parts);
    }
  }
}

}  // namespace

Mover::Mover(DType dtype) : copy(nullptr), gather(nullptr), scatter(nullptr), blend(nullptr) {
  const std::int64_t size = size_of(dtype);
  if (size == 1) choose_loops<1>(*this);
  if (size == 2) choose_loops<2>(*this);
  if (size == 4) choose_loops<4>(*this);
  if (size == 8) choose_loops<8>(*this);
  if (size == 16) choose_loops<16>(*this);
}

CountingLoop counting_loop() { return fastest<count_up>(); }

#ifdef __SSE2__

void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t line = 64;
  const std::size_t begin = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
  const std::size_t end = bytes - (bytes - begin) % line;
  const auto stream = [&](std::size_t at) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at), _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  };
  std::memcpy(to, from, begin);
  // A load waits for a recent store that is a whole number of pages away, so the loads run away from the stores.
  const std::uintptr_t lead = (reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from)) % 4096;
  if (lead > 0 && lead <= 4 * line) {
    for (std::size_t at = end; at > begin; at -= sizeof(__m128i)) stream(at - sizeof(__m128i));
  } else {
    for (std::size_t at = begin; at < end; at += sizeof(__m128i)) stream(at);
  }
  std::memcpy(to + end, from + end, bytes - end);
}

void finish_streaming() { _mm_sfence(); }

#else

void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
void finish_streaming() {}

#endif

MoveLoop fold_loop(ReduceOp op, DType from) {
  return with_floating_part(from, [&]<class T>(T) {
    if (op == ReduceOp::min) return fastest<fold<ReduceOp::min, T, 1>>();
    if (op == ReduceOp::max) return fastest<fold<ReduceOp::max, T, 1>>();
    return is_complex(from) ? fastest<fold<ReduceOp::sum, T, 2>>() : fastest<fold<ReduceOp::sum, T, 1>>();
  });
}

}  // namespace wavefuse::core::cpu
