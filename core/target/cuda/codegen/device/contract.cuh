// Batched matrix products: write(batch, m, n, the sum over k of a(batch, m, k) * b(batch, n, k)).
// A block takes a tile of the result, and a warp a part of that.
#pragma once

#include "prefetch.cuh"
#include "warp_groups.cuh"

extern __shared__ __align__(1024) double2 shared[];

// A block's threads over `Lines` lines of `Line` places. A thread keeps to one place in a line, so that what depends on
// that is computed once.
template <int Lines, int Line, int Threads>
struct Lanes {
  static_assert(Line <= Threads);
  static constexpr int together = Threads / Line, trips = (Lines + together - 1) / together;

  INLINE static int place() { return threadIdx.x % Line; }
  INLINE static int line(int trip) { return trip * together + threadIdx.x / Line; }
  INLINE static bool is_used() { return Threads % Line == 0 || threadIdx.x < together * Line; }
  INLINE static bool has(int trip) { return (trip + 1) * together <= Lines || line(trip) < Lines; }
};

// `Depth` terms of `Rows` rows of one factor, on their way through registers to shared memory. Lanes follow the source.
// Where that runs along the rows, a thread takes four terms at a time.
template <class T, class Read, int Rows, int Depth, int Threads, bool AlongTerms>
struct Factor {
  static constexpr int group = AlongTerms ? 1 : 4;
  using Own = Lanes<AlongTerms ? Rows : Depth / group, AlongTerms ? Depth : Rows, Threads>;
  typename Read::Raw held[Own::trips][group];

  // Only a tile at an edge pays for the tests. A row past the edge repeats the last, and its sums are never written.
  template <class Int, class Use>
  INLINE static void each_within(Int rows, Int terms, Use use) {
    const auto each = [&](auto source_of, auto exists) {
      EACH(trip, Own::trips) if (Own::is_used() && Own::has(trip)) {
        const int row = AlongTerms ? Own::line(trip) : Own::place();
        use(trip, row, source_of(row), AlongTerms ? Own::place() : group * Own::line(trip), exists);
      }
    };
    const int last = rows < Rows ? int(rows) - 1 : Rows - 1;
    const auto clamped = [&](int row) { return row < last ? row : last; };
    if (Depth > terms) {
      each(clamped, [&](int term) { return term < terms; });
    } else if (AlongTerms && Rows <= rows) {
      each([](int row) { return row; }, [](int) { return true; });
    } else {
      each(clamped, [](int) { return true; });
    }
  }

  template <class Int>
  INLINE void fetch(Read read, Int batch, Int first_row, Int rows, Int first_term, Int terms) {
    each_within(rows - first_row, terms - first_term, [&](int trip, int, int source, int term, auto exists) {
      EACH(i, group) if (exists(term + i)) held[trip][i] = read.start(batch, first_row + source, first_term + term + i);
    });
  }
  template <class Tile, class Int>
  INLINE void store(Tile& tile, Read read, Int batch, Int first_row, Int rows, Int first_term, Int terms) const {
    each_within(rows - first_row, terms - first_term, [&](int trip, int row, int source, int term, auto exists) {
      T values[group];
      EACH(i, group)
      values[i] = exists(term + i) ? read.finish(held[trip][i], batch, first_row + source, first_term + term + i) : T{};
      const int top = AlongTerms ? trip * Own::together / 8 * 8 : 0;
      tile.put(top, row - top, term, values);
    });
  }
};

// The warps of a block, and the pieces of a warp, along m and n.
template <int WarpsDown, int WarpsAcross, int Down, int Across, int Depth, bool ByGroups>
struct ProductTile {
  static constexpr bool by_groups = ByGroups && has_warp_groups, splits_left = !ByGroups;
  static constexpr int down = Down, across = Across, depth = Depth, warps_across = WarpsAcross;
  static constexpr int threads = 32 * WarpsDown * WarpsAcross, rows = WarpsDown * Down * 16,
                       columns = WarpsAcross * Across * 8;
};

// The flags say whether neighbours in memory differ in k, for a and b, and in n, for the result.
template <class Tile, bool Single, bool AlongA, bool AlongB, bool AlongN, class Int, class ReadA, class ReadB,
          class Write, class Multiply>
INLINE void contract(Int rows, Int columns, Int terms, ReadA a, ReadB b, Write write, Multiply multiply) {
  using A = decltype(a(0, 0, 0));
  using B = decltype(b(0, 0, 0));
  using Sum = Product<A, B>;
  __builtin_assume(threadIdx.x < Tile::threads);
  Factor<A, ReadA, Tile::rows, Tile::depth, Tile::threads, AlongA> left;
  Factor<B, ReadB, Tile::columns, Tile::depth, Tile::threads, AlongB> right;
  struct Side {
    FactorTile<A, Tile::rows, Tile::depth, AlongA, Single && has_tensor_cores && Tile::splits_left> left;
    FactorTile<B, Tile::columns, Tile::depth, AlongB, Single && has_tensor_cores> right;
  };

  // Neighbouring blocks share the larger factor's rows, which then come from the cache.
  const unsigned down = (rows + Tile::rows - 1) / Tile::rows, across = (columns + Tile::columns - 1) / Tile::columns;
  const unsigned own = blockIdx.x % (down * across);
  const Int batch = blockIdx.x / (down * across);
  const Int top = Int(down < across ? own % down : own / across) * Tile::rows;
  const Int first_column = Int(down < across ? own / down : own % across) * Tile::columns;
  const int warp = threadIdx.x / 32;
  const int warp_top = warp / Tile::warps_across * Tile::down * 16,
            warp_left = warp % Tile::warps_across * Tile::across * 8;

  Sum sums[Tile::down][Tile::across][4] = {};
  const auto fetch = [&](Int first) {
    if (first >= terms) return;
    left.fetch(a, batch, top, rows, first, terms);
    right.fetch(b, batch, first_column, columns, first, terms);
  };
  const auto side_of = [](Int first) -> Side& { return reinterpret_cast<Side*>(shared)[first / Tile::depth & 1]; };
  const auto store = [&](Int first) {
    left.store(side_of(first).left, a, batch, top, rows, first, terms);
    right.store(side_of(first).right, b, batch, first_column, columns, first, terms);
  };
  __builtin_assume(terms > 0);
  fetch(0);
  if constexpr (Tile::by_groups) {
    GroupProduct<Sum, Tile::across, Tile::depth> product;
    const auto prepare = [&](Int first) {
      store(first);
      product.publish();
      fetch(first + Tile::depth);
    };
    prepare(0);
    _Pragma("unroll 1") for (Int first = 0; first < terms; first += Tile::depth) {
      __syncthreads();
      product.start(side_of(first).left, side_of(first).right, warp_top, multiply);
      if (first + Tile::depth < terms) prepare(first + Tile::depth);
      product.add_to(sums[0]);
    }
  } else {
    const bool has_results = top + warp_top < rows && first_column + warp_left < columns;
    _Pragma("unroll 1") for (Int first = 0; first < terms; first += Tile::depth) {
      store(first);
      __syncthreads();
      fetch(first + Tile::depth);
      const Side& side = side_of(first);
      if (has_results)
        EACH(step, Tile::depth / 8) add_terms(sums, side.left, side.right, warp_top, warp_left, 8 * step);
    }
  }

  constexpr int line = AlongN ? Tile::columns : Tile::rows, pitch = line + (AlongN ? 1 : 4);
  const auto staged = [](int row, int column) -> Sum& {
    return reinterpret_cast<Sum*>(shared)[AlongN ? row * pitch + column : column * pitch + row];
  };
  const auto row_of = [&](int i, int r) { return warp_top + 16 * i + int(threadIdx.x % 32 / 4) + r / 2 * 8; };
  const auto column_of = [&](int j, int r) { return warp_left + 8 * j + int(threadIdx.x % 4) * 2 + r % 2; };
  __syncthreads();
  Sum all{};
  EACH(i, Tile::down) EACH(j, Tile::across) EACH(r, 4) {
    staged(row_of(i, r), column_of(j, r)) = sums[i][j][r];
    all = all + sums[i][j][r];
  }
  // Splitting an infinite factor gives NaN, where the sum may only be infinite.
  _Pragma("unroll 1") for (int own = 0; Single && is_nan(all) && own < Tile::down * Tile::across * 4; own++) {
    const int row = row_of(own / 4 / Tile::across, own % 4), column = column_of(own / 4 % Tile::across, own % 4);
    if (top + row >= rows || first_column + column >= columns || !is_nan(staged(row, column))) continue;
    Sum sum{};
    _Pragma("unroll 1") for (Int k = 0; k < terms; k++)
        add_product(sum, a(batch, top + row, k), b(batch, first_column + column, k));
    staged(row, column) = sum;
  }
  __syncthreads();

  using Own = Lanes<Tile::rows * Tile::columns / line, line, Tile::threads>;
  if (!Own::is_used() || Own::place() >= (AlongN ? columns - first_column : rows - top)) return;
  const Int lines = AlongN ? rows - top : columns - first_column;
  _Pragma("unroll 8") for (int trip = 0; trip < Own::trips; trip++) {
    const int row = AlongN ? Own::line(trip) : Own::place(), column = AlongN ? Own::place() : Own::line(trip);
    if (Own::has(trip) && Own::line(trip) < lines) write(batch, top + row, first_column + column, staged(row, column));
  }
}
