// Direct convolutions. A block loads the samples that it needs into shared memory once, with zeros beyond the signal,
// and each thread sums several results at a time, so that what it reads serves many products.
#pragma once

#include "product.cuh"

extern __shared__ double2 shared[];

// Fills a tile with `Count` values. Several loads are in flight before the first is stored.
template <int Count, int Threads, class T, class Value, class Place>
INLINE void fill_tile(T* tile, Value value, Place place) {
  constexpr int trips = (Count + Threads - 1) / Threads, groups = (trips + 19) / 20,
                batch = (trips + groups - 1) / groups;
  _Pragma("unroll 1") for (int first = 0; first < trips; first += batch) {
    T loaded[batch];
    EACH(k, batch) if (const int i = (first + k) * Threads + threadIdx.x; i < Count) loaded[k] = value(i);
    EACH(k, batch) if (const int i = (first + k) * Threads + threadIdx.x; i < Count) tile[place(i)] = loaded[k];
  }
}

// Of one axis: the signal's length, and the results that are wanted, in `tiles` blocks from `first` up to `end`.
template <class Int>
struct Extent {
  Int samples, first, end, tiles;
};

// Over up to three axes, with KZ by KY by KX taps. Lanes lie along x, and a thread sums `Rows` results down a column.
// read(batch, z, y, x), tap(batch, z, y, x), write(batch, z, y, x, value).
template <int KZ, int KY, int KX, int Width, int Groups, int Rows, class Int, class Read, class Tap, class Write>
INLINE void slide(Extent<Int> zs, Extent<Int> ys, Extent<Int> xs, Read read, Tap tap, Write write) {
  using T = decltype(read(0, 0, 0, 0));
  using H = decltype(tap(0, 0, 0, 0));
  constexpr int threads = Width * Groups, wide = Width + KX - 1, high = Groups * Rows + KY - 1,
                column = (KY + 3) / 4 * 4;
  H* const taps = reinterpret_cast<H*>(shared);
  T* const tile = reinterpret_cast<T*>(taps + KX * column);

  unsigned block = blockIdx.x;
  const Int left = xs.first + Int(block % unsigned(xs.tiles)) * Width;
  block /= unsigned(xs.tiles);
  const Int top = ys.first + Int(block % unsigned(ys.tiles)) * (Groups * Rows);
  block /= unsigned(ys.tiles);
  const Int z = zs.first + Int(block % unsigned(zs.tiles));
  const Int batch = block / unsigned(zs.tiles);
  const int x = threadIdx.x % Width, y = threadIdx.x / Width * Rows;

  Product<T, H> sums[Rows] = {};
  _Pragma("unroll 1") for (int kz = 0; kz < KZ; kz++) {
    if (KZ > 1 && (z - kz < 0 || z - kz >= zs.samples)) continue;
    if (KZ > 1) __syncthreads();
    fill_tile<high * wide, threads>(
        tile,
        [&](unsigned i) {
          const Int row = top - (KY - 1) + int(i / wide), at = left - (KX - 1) + int(i % wide);
          return is_below(row, ys.samples) && is_below(at, xs.samples) ? read(batch, z - kz, row, at) : T{};
        },
        [](int i) { return i; });
    fill_tile<KX * KY, threads>(
        taps, [&](int i) { return tap(batch, kz, KY - 1 - i / KX, KX - 1 - i % KX); },
        [](int i) { return i % KX * column + i / KX; });
    __syncthreads();
    constexpr int unrolled = KX * KY <= 49 ? KX : 1;
    _Pragma("unroll unrolled") for (int kx = 0; kx < KX; kx++) {
      EACH(ky, KY) {
        const H h = taps[kx * column + ky];
        EACH(r, Rows) add_product(sums[r], tile[(y + r + ky) * wide + x + kx], h);
      }
    }
  }
  EACH(r, Rows) if (top + y + r < ys.end && left + x < xs.end) write(batch, z, top + y + r, left + x, sums[r]);
}

// The rest resample along one axis. Result n is the sum over t of tap(n * Down % Up + t * Up) * sample(n * Down / Up -
// t), so the taps repeat after a round of `Phases` results, which moves on by `Phases * Down / Up` samples. read(batch,
// i), tap(batch, i), write(batch, i, value). The first result wanted starts a round.

// For few phases. A thread sums `Rounds` whole rounds from a window in registers.
template <int Up, int Down, int Phases, int Taps, int Threads, int Rounds, class Int, class Read, class Tap,
          class Write>
INLINE void resample_by_rounds(Extent<Int> line, Read read, Tap tap, Write write) {
  using T = decltype(read(0, 0));
  using H = decltype(tap(0, 0));
  using Sum = Product<T, H>;
  constexpr int terms = (Taps + Up - 1) / Up, hop = Phases * Down / Up, stride = Rounds * hop,
                results = Rounds * Phases;
  constexpr int count = Threads * stride + terms - 1, row = (terms + 3) / 4 * 4;
  // Threads lie an odd number of elements apart, so that they fall in different banks.
  const auto padded = [](unsigned i) { return stride % 2 == 0 ? i + i / stride : i; };
  H* const taps = reinterpret_cast<H*>(shared);
  T* const tile = reinterpret_cast<T*>(taps + Phases * row);

  const Int batch = blockIdx.x / unsigned(line.tiles);
  const Int first = line.first + Int(blockIdx.x % unsigned(line.tiles)) * (Threads * results);
  const Int origin = first / Phases * hop - (terms - 1);
  fill_tile<count, Threads>(
      tile, [&](int i) { return is_below(origin + i, line.samples) ? read(batch, origin + i) : T{}; }, padded);
  fill_tile<Phases * row, Threads>(
      taps,
      [&](int i) {
        const int at = i / row * Down % Up + i % row * Up;
        return at < Taps ? tap(batch, at) : H{};
      },
      [](int i) { return i; });
  __syncthreads();

  Sum sums[results] = {};
  const T* const window = tile + threadIdx.x * (stride | 1);
  EACH(t, terms) EACH(phase, Phases) if (phase * Down % Up + t * Up < Taps) {
    const H h = taps[phase * row + t];
    EACH(r, Rounds)
    add_product(sums[r * Phases + phase], window[padded(r * hop + phase * Down / Up + terms - 1 - t)], h);
  }

  Sum* const staged = reinterpret_cast<Sum*>(shared);
  __syncthreads();
  EACH(k, results) staged[threadIdx.x * (results | 1) + k] = sums[k];
  __syncthreads();
  EACH(k, results) {
    const unsigned i = k * Threads + threadIdx.x;
    if (first + Int(i) < line.end) write(batch, first + Int(i), staged[i / results * (results | 1) + i % results]);
  }
}

// For any ratio. A thread takes one phase in each of `Rounds` rounds, and a block some neighbouring phases, for which a
// round has at most `Span` samples. The ratio is no template argument, so that a new one seldom costs a compile. Short
// rows that share their taps go `Across`: the rounds are then the same one of neighbouring rows.
template <int Threads, int Rounds, int Span, bool Across, class Int, class Read, class Tap, class Write>
INLINE void resample_by_phases(Extent<Int> line, Int rows, Int up, Int down, Int phases, Int hop, Int taps, int terms,
                               Read read, Tap tap, Write write) {
  using T = decltype(read(0, 0));
  T* const tile = reinterpret_cast<T*>(shared);
  const unsigned slices = (phases + Threads - 1) / Threads;
  const Int first_phase = Int(blockIdx.x % slices) * Threads;
  const Int first_round = line.first / phases + Int(blockIdx.x / slices % unsigned(line.tiles)) * (Across ? 1 : Rounds);
  const Int batch = Int(blockIdx.x / slices / unsigned(line.tiles)) * (Across ? Rounds : 1);
  const auto row_of = [&](int round) { return batch + (Across ? round : 0); };
  const auto exists = [&](int round) { return !Across || row_of(round) < rows; };
  const Int lead = first_phase * down / up;
  const Int origin = first_round * hop + lead - (terms - 1);
  fill_tile<Rounds * Span, Threads>(
      tile,
      [&](unsigned i) {
        const Int at = origin + (Across ? 0 : Int(i / Span) * hop) + Int(i % Span);
        return is_below(at, line.samples) && exists(i / Span) ? read(row_of(i / Span), at) : T{};
      },
      [](int i) { return i; });
  __syncthreads();

  const Int phase = first_phase + threadIdx.x;
  if (phase >= phases || first_round * phases + phase >= line.end) return;
  Product<T, decltype(tap(0, 0))> sums[Rounds] = {};
  const T* window = tile + int(phase * down / up - lead) + terms - 1;
  _Pragma("unroll 4") for (Int at = phase * down % up; at < taps; at += up, window--) {
    const auto h = tap(batch, at);
    EACH(r, Rounds) add_product(sums[r], window[r * Span], h);
  }
  EACH(r, Rounds) {
    const Int at = (first_round + (Across ? 0 : r)) * phases + phase;
    if (at < line.end && exists(r)) write(row_of(r), at, sums[r]);
  }
}

// For an axis with others after it, and taps that they share. Lanes lie along `width` of those columns, and a thread
// sums `Rows` results down its own, straight from the cache. Its group's taps are laid out by the `span` samples that
// they read, with zeros where a result does not reach.
template <int Rows, class Int, class Read, class Tap, class Write>
INLINE void resample_columns(Extent<Int> line, Int columns, int width, Int up, Int down, Int taps, int span, Read read,
                             Tap tap, Write write) {
  using H = decltype(tap(0, 0));
  struct alignas(16) Weights {
    H of[Rows];
  };
  const int group = threadIdx.x / width, member = threadIdx.x % width;
  // Groups lie in different banks.
  Weights* const weights = reinterpret_cast<Weights*>(shared + group * (span * sizeof(Weights) / 16 + 1));
  const Int first = line.first + (Int(blockIdx.x % unsigned(line.tiles)) * int(blockDim.x / width) + group) * Rows;
  const Int column = Int(blockIdx.x / unsigned(line.tiles)) * width + member;
  const Int origin = first * down / up - (taps - 1) / up;
  const auto place_of_tap = [&](int row, int sample) { return (first + row) * down - (origin + sample) * up; };
  _Pragma("unroll 4") for (unsigned i = member; i < span * Rows; i += width) {
    const Int at = place_of_tap(i % Rows, i / Rows);
    weights[i / Rows].of[i % Rows] = is_below(at, taps) ? tap(0, at) : H{};
  }
  __syncthreads();
  if (column >= columns || first >= line.end) return;

  const int begin = origin < 0 ? int(-origin) : 0,
            end = line.samples - origin < span ? int(line.samples - origin) : span;
  Product<decltype(read(0, 0)), H> sums[Rows] = {};
  _Pragma("unroll 8") for (int sample = begin; sample < end; sample++) {
    const auto x = read(column, origin + sample);
    const Weights h = weights[sample];
    EACH(r, Rows) add_product(sums[r], x, h.of[r]);
  }
  // A sample that is not finite must not spread through the zeros.
  if (is_nan(sums[0] - sums[0])) {
    EACH(r, Rows) sums[r] = {};
    _Pragma("unroll 1") for (int sample = begin; sample < end; sample++) {
      const auto x = read(column, origin + sample);
      EACH(r, Rows) if (is_below(place_of_tap(r, sample), taps)) add_product(sums[r], x, weights[sample].of[r]);
    }
  }
  EACH(r, Rows) if (first + r < line.end) write(column, first + r, sums[r]);
}
