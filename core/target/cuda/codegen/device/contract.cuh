// Batched matrix products: write(batch, m, n, the sum over k of a(batch, m, k) * b(batch, n, k)).
// A block takes a tile of the result, and a warp a part of that, laid out as the tensor cores want it: in pieces of 16
// by 8, of which a thread holds two neighbouring columns in two rows that are 8 apart.
#pragma once

#include "prefetch.cuh"
#include "product.cuh"

extern __shared__ double2 shared[];

// `Depth` terms of `Rows` rows of one factor, on their way through registers to shared memory. They lie there as they
// do in the source, padded so that a warp's reads fall in different banks.
template <class T, class Read, int Rows, int Depth, int Threads, bool AlongTerms>
struct Factor {
  static constexpr int line = AlongTerms ? Depth : Rows;
  static constexpr int pitch = line + (AlongTerms || sizeof(T) > 4 ? 4 : 8);
  static constexpr int size = Rows * Depth / line * pitch;
  static constexpr int trips = (Rows * Depth + Threads - 1) / Threads;
  typename Read::Raw held[trips];

  INLINE static int place(int row, int term) { return AlongTerms ? row * pitch + term : term * pitch + row; }

  template <class Use>
  INLINE static void each(Use use) {
    EACH(trip, trips) {
      const unsigned i = trip * Threads + threadIdx.x;
      const int major = Threads % line == 0 ? trip * (Threads / line) + threadIdx.x / line : i / line;
      const int minor = Threads % line == 0 ? threadIdx.x % line : i % line;
      if (Rows * Depth % Threads == 0 || i < Rows * Depth)
        use(trip, AlongTerms ? major : minor, AlongTerms ? minor : major);
    }
  }

  // Only a tile at an edge pays for the test.
  template <class Int, class Use>
  INLINE static void each_within(Int rows, Int terms, Use use) {
    if (Rows <= rows && Depth <= terms) {
      each([&](int trip, int row, int term) { use(trip, row, term, true); });
    } else {
      each([&](int trip, int row, int term) { use(trip, row, term, row < rows && term < terms); });
    }
  }

  template <class Int>
  INLINE void fetch(Read read, Int batch, Int first_row, Int rows, Int first_term, Int terms) {
    each_within(rows - first_row, terms - first_term, [&](int trip, int row, int term, bool exists) {
      if (exists) held[trip] = read.start(batch, first_row + row, first_term + term);
    });
  }
  template <class Int>
  INLINE void store(T* tile, Read read, Int batch, Int first_row, Int rows, Int first_term, Int terms) const {
    each_within(rows - first_row, terms - first_term, [&](int trip, int row, int term, bool exists) {
      tile[place(row, term)] = exists ? read.finish(held[trip], batch, first_row + row, first_term + term) : T{};
    });
  }
};

#if __CUDA_ARCH__ >= 800
// A tensor core keeps 11 bits of a float, so each is split in two, and three of the four products are summed.
// With the two small ones in bfloat16 it is a sixth faster, but its error of 7e-7 leaves no room for another stage.
template <int Count>
struct Split {
  unsigned high[Count], low[Count];

  INLINE void set(int i, float x) {
    high[i] = (__float_as_uint(x) + 0x1000) & 0xffffe000;
    low[i] = __float_as_uint(x - __uint_as_float(high[i]));
  }
  INLINE Split operator-() const {
    Split negated;
    EACH(i, Count) negated.high[i] = high[i] ^ 0x80000000, negated.low[i] = low[i] ^ 0x80000000;
    return negated;
  }
};

template <class T, int Count>
struct Fragment {
  Split<Count> re, im;
  INLINE void set(int i, float x) { re.set(i, x); }
  INLINE void set(int i, c32 x) { re.set(i, x.re), im.set(i, x.im); }
};

INLINE void multiply_add(float (&sum)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
      "%3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
INLINE void add_small(float (&sum)[4], const Split<4>& a, const Split<2>& b) {
  multiply_add(sum, a.low, b.high);
  multiply_add(sum, a.high, b.low);
}

// A tensor core's sums round toward zero, which would add up over a long row. So each starts from zero, takes the small
// products first, and joins the total by an ordinary addition.
template <class A, class B, class Sum>
INLINE void add_piece(Sum (&sums)[4], const Fragment<A, 4>& a, const Fragment<B, 2>& b) {
  constexpr bool complex_a = sizeof(A) == 8, complex_b = sizeof(B) == 8;
  float re[4] = {}, im[4] = {};
  const auto each_product = [&](auto add) {
    add(re, a.re, b.re);
    if constexpr (complex_b) add(im, a.re, b.im);
    if constexpr (complex_a && complex_b) add(re, a.im, -b.im);
    if constexpr (complex_a) add(im, a.im, b.re);
  };
  each_product([](auto& sum, const auto& x, const auto& y) { add_small(sum, x, y); });
  each_product([](auto& sum, const auto& x, const auto& y) { multiply_add(sum, x.high, y.high); });
  EACH(i, 4) {
    if constexpr (complex_a || complex_b) {
      sums[i] = sums[i] + c32{re[i], im[i]};
    } else {
      sums[i] += re[i];
    }
  }
}

INLINE void multiply_add(double (&sum)[4], const double (&a)[4], const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
  EACH(r, 4) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sum[r % 2 * 2]), "+d"(sum[r % 2 * 2 + 1])
        : "d"(a[r]), "d"(b[r / 2]));
  }
#endif
}

// Doubles need no splitting, and their sums round to the nearest.
template <int Count>
struct Fragment<double, Count> {
  double re[Count];
  INLINE void set(int i, double x) { re[i] = x; }
};
template <int Count>
struct Fragment<c64, Count> {
  double re[Count], im[Count];
  INLINE void set(int i, c64 x) { re[i] = x.re, im[i] = x.im; }
};

INLINE void add_piece(double (&sums)[4], const Fragment<double, 4>& a, const Fragment<double, 2>& b) {
  multiply_add(sums, a.re, b.re);
}
template <class A, class B>
INLINE void add_piece(c64 (&sums)[4], const Fragment<A, 4>& a, const Fragment<B, 2>& b) {
  constexpr bool complex_a = sizeof(A) == 16, complex_b = sizeof(B) == 16;
  double re[4], im[4];
  EACH(i, 4) re[i] = sums[i].re, im[i] = sums[i].im;
  multiply_add(re, a.re, b.re);
  if constexpr (complex_b) multiply_add(im, a.re, b.im);
  if constexpr (complex_a && complex_b) multiply_add(re, a.im, {-b.im[0], -b.im[1]});
  if constexpr (complex_a) multiply_add(im, a.im, b.re);
  EACH(i, 4) sums[i] = {re[i], im[i]};
}
#endif

template <class T>
INLINE bool is_nan(T x) {
  return x != x;
}
template <class T>
INLINE bool is_nan(Complex<T> x) {
  return x.re != x.re || x.im != x.im;
}

// Adds eight terms to a warp's part. `a` and `b` give a term of one of the part's rows.
template <int Down, int Across, class Sum, class A, class B>
INLINE void add_terms(Sum (&sums)[Down][Across][4], A a, B b) {
  const int group = threadIdx.x % 32 / 4, member = threadIdx.x % 4;
#if __CUDA_ARCH__ >= 800
  Fragment<decltype(a(0, 0)), 4> rows[Down];
  EACH(i, Down) EACH(r, 4) rows[i].set(r, a(16 * i + group + r % 2 * 8, member + r / 2 * 4));
  EACH(j, Across) {
    Fragment<decltype(b(0, 0)), 2> columns;
    EACH(r, 2) columns.set(r, b(8 * j + group, member + 4 * r));
    EACH(i, Down) add_piece(sums[i][j], rows[i], columns);
  }
#else
  EACH(i, Down) EACH(j, Across) EACH(r, 4) {
    Sum part{};
    EACH(k, 8) add_product(part, a(16 * i + group + r / 2 * 8, k), b(8 * j + 2 * member + r % 2, k));
    sums[i][j][r] = sums[i][j][r] + part;
  }
#endif
}

// The warps of a block, and the pieces of a warp, along m and n.
template <int WarpsDown, int WarpsAcross, int Down, int Across, int Depth>
struct ProductTile {
  static constexpr int down = Down, across = Across, depth = Depth, warps_across = WarpsAcross;
  static constexpr int threads = 32 * WarpsDown * WarpsAcross, rows = WarpsDown * Down * 16,
                       columns = WarpsAcross * Across * 8;
};

// The flags say whether neighbours in memory differ in k, for a and b, and in n, for the result.
template <class Tile, bool Single, bool AlongA, bool AlongB, bool AlongN, class Int, class ReadA, class ReadB,
          class Write>
INLINE void contract(Int rows, Int columns, Int terms, ReadA a, ReadB b, Write write) {
  using A = decltype(a(0, 0, 0));
  using B = decltype(b(0, 0, 0));
  using Sum = Product<A, B>;
  Factor<A, ReadA, Tile::rows, Tile::depth, Tile::threads, AlongA> left;
  Factor<B, ReadB, Tile::columns, Tile::depth, Tile::threads, AlongB> right;
  A* const lefts = reinterpret_cast<A*>(shared);
  B* const rights = reinterpret_cast<B*>(lefts + 2 * left.size);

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
    left.fetch(a, batch, top, rows, first, terms);
    right.fetch(b, batch, first_column, columns, first, terms);
  };
  fetch(0);
  int side = 0;
  _Pragma("unroll 1") for (Int first = 0; first < terms; first += Tile::depth, side ^= 1) {
    A* const left_tile = lefts + side * left.size;
    B* const right_tile = rights + side * right.size;
    left.store(left_tile, a, batch, top, rows, first, terms);
    right.store(right_tile, b, batch, first_column, columns, first, terms);
    __syncthreads();
    if (first + Tile::depth < terms) fetch(first + Tile::depth);
    EACH(step, Tile::depth / 8) {
      add_terms(
          sums, [&](int row, int k) { return left_tile[left.place(warp_top + row, 8 * step + k)]; },
          [&](int row, int k) { return right_tile[right.place(warp_left + row, 8 * step + k)]; });
    }
  }

  constexpr int line = AlongN ? Tile::columns : Tile::rows, pitch = line + (AlongN ? 1 : 4);
  Sum* const staged = reinterpret_cast<Sum*>(shared);
  __syncthreads();
  EACH(i, Tile::down) EACH(j, Tile::across) EACH(r, 4) {
    const int row = warp_top + 16 * i + threadIdx.x % 32 / 4 + r / 2 * 8;
    const int column = warp_left + 8 * j + threadIdx.x % 4 * 2 + r % 2;
    staged[AlongN ? row * pitch + column : column * pitch + row] = sums[i][j][r];
  }
  __syncthreads();
  _Pragma("unroll 4") for (unsigned i = threadIdx.x; i < Tile::rows * Tile::columns; i += Tile::threads) {
    const Int row = top + Int(AlongN ? i / line : i % line), column = first_column + Int(AlongN ? i % line : i / line);
    if (row >= rows || column >= columns) continue;
    Sum sum = staged[i / line * pitch + i % line];
    // Splitting an infinite factor gives NaN, where the sum may only be infinite.
    if (Single && is_nan(sum)) {
      sum = {};
      _Pragma("unroll 1") for (Int k = 0; k < terms; k++) add_product(sum, a(batch, row, k), b(batch, column, k));
    }
    write(batch, row, column, sum);
  }
}
