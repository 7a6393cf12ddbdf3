// Complex transforms of a power-of-two length, a cache line of values at a time. The loops need AVX2 and FMA.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wavefuse::core::cpu {

// A line holds 8 complex64 values, or 4 complex128.
inline constexpr std::int64_t line_bytes = 64;
inline constexpr std::int64_t fewest_lines = 8;

// A round cuts a transform of `count` lines into this many, of which number k gives every so many results from k on.
constexpr int radix_for(std::int64_t count) {
  if (count == 2 * fewest_lines) return 2;
  return count == fewest_lines || count == 8 * fewest_lines ? 8 : 4;
}

// Transforms in place: of dense rows, or of each of a line's columns.
struct Lines {
  std::byte* data;
  std::int64_t count;   // a power of two
  std::int64_t stride;  // in bytes
  std::int64_t repeats;
  std::int64_t repeat_stride;
  // For each round, depth first, the twiddles of its points but the first. For rows each is a line. For columns it is
  // one value, and the first round has none.
  const std::byte* roots;
  std::byte* work;  // `count` lines
  // For real rows of N values, -i exp(-2 pi i k / N) for k from 1 to N / 4.
  const std::byte* untangling_roots;
};
using LinesLoop = void (*)(const Lines& lines);

LinesLoop row_loop(bool wide, bool inverse);
// Of real values that fill `count` lines. Their whole spectrum fills twice as many, and its half one value more.
enum class RealRows : std::uint8_t { to_whole, to_half, from_half };
LinesLoop real_row_loop(bool wide, RealRows kind);
LinesLoop column_loop(bool wide, bool inverse);

// Puts the roots for rows in the form that the loops read.
void prepare_row_roots(bool wide, std::byte* roots, std::int64_t lines);

}  // namespace wavefuse::core::cpu
