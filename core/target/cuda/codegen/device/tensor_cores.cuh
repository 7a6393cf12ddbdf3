// One factor's tile of a matrix product in shared memory, and a warp's sum of products from two such tiles. The sums
// lie as the tensor cores want them: in pieces of 16 by 8, of which a thread holds two neighbouring columns in two rows
// that are 8 apart.
#pragma once

#include "product.cuh"

// The values lie as they do in the source, padded so that a warp's reads fall in different banks.
template <class T, int Rows, int Depth, bool AlongTerms, bool Splits>
struct FactorTile {
  using Value = T;
  static constexpr bool splits = false;
  static constexpr int line = AlongTerms ? Depth : Rows, pitch = line + (AlongTerms || sizeof(T) > 4 ? 4 : 8);
  T values[Rows * Depth / line * pitch];

  INLINE static int place(int row, int term) { return AlongTerms ? row * pitch + term : term * pitch + row; }
  INLINE T operator()(int row, int term) const { return values[place(row, term)]; }
  // The row counts from `top`, a constant multiple of eight.
  template <int Count>
  INLINE void put(int top, int row, int term, const T (&terms)[Count]) {
    EACH(i, Count) values[place(top + row, term + i)] = terms[i];
  }
};

#if __CUDA_ARCH__ < 800
constexpr bool has_tensor_cores = false;

// Adds eight terms from `first` on to the warp's sums, which start at row `top` of one tile and row `left` of the
// other.
template <int Down, int Across, class Sum, class A, class B>
INLINE void add_terms(Sum (&sums)[Down][Across][4], const A& a, const B& b, int top, int left, int first) {
  const int group = threadIdx.x % 32 / 4, member = threadIdx.x % 4;
  EACH(i, Down) EACH(j, Across) EACH(r, 4) {
    const int row = top + 16 * i + group + r / 2 * 8, column = left + 8 * j + 2 * member + r % 2;
    Sum part{};
    EACH(k, 8) add_product(part, a(row, first + k), b(column, first + k));
    sums[i][j][r] = sums[i][j][r] + part;
  }
}
#else
constexpr bool has_tensor_cores = true;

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

// A thread's share of a piece of one factor.
template <class T, int Count>
struct Fragment {
  Split<Count> parts[sizeof(T) / 4];

  INLINE void set(int i, float x) { parts[0].set(i, x); }
  INLINE void set(int i, c32 x) { parts[0].set(i, x.re), parts[1].set(i, x.im); }
};

// Each value is split once, as it is stored. A row's groups of four terms change places, against bank conflicts.
template <class T, int Rows, int Depth, bool AlongTerms>
struct FactorTile<T, Rows, Depth, AlongTerms, true> {
  using Value = T;
  static constexpr bool splits = true;
  static constexpr int parts = sizeof(T) / 4;
  alignas(32 * Depth) unsigned words[parts][2][Rows * Depth];

  // It repeats every eight rows.
  INLINE static unsigned place(unsigned row, unsigned term) {
    return row * Depth + (term ^ row * Depth / 32 % (Depth / 4) * 4);
  }

  template <int Count>
  INLINE void put(int top, int row, int term, const T (&terms)[Count]) {
    struct alignas(4 * Count) Group {
      unsigned words[Count];
    };
    Fragment<T, Count> split;
    EACH(i, Count) split.set(i, terms[i]);
    EACH(part, parts) {
      Group high, low;
      EACH(i, Count) high.words[i] = split.parts[part].high[i], low.words[i] = split.parts[part].low[i];
      *reinterpret_cast<Group*>(words[part][0] + top * Depth + place(row, term)) = high;
      *reinterpret_cast<Group*>(words[part][1] + top * Depth + place(row, term)) = low;
    }
  }

  // Each eight lanes point at the rows of a matrix of 8 by 4 words, of which every lane gets one.
  INLINE static void load_matrices(const unsigned* row, unsigned& a, unsigned& b, unsigned& c, unsigned& d) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"(unsigned(__cvta_generic_to_shared(row)))
                 : "memory");
  }
  INLINE void get(int top, int first, Fragment<T, 4>& piece) const {
    const unsigned lane = threadIdx.x % 32, at = top * Depth + place(lane % 16, first + lane / 16 * 4);
    EACH(part, parts) {
      auto& [high, low] = piece.parts[part];
      load_matrices(words[part][0] + at, high[0], high[1], high[2], high[3]);
      load_matrices(words[part][1] + at, low[0], low[1], low[2], low[3]);
    }
  }
  INLINE void get(int top, int first, Fragment<T, 2>& piece) const {
    const unsigned lane = threadIdx.x % 32, at = top * Depth + place(lane % 8, first + lane / 8 % 2 * 4);
    EACH(part, parts) {
      auto& [high, low] = piece.parts[part];
      load_matrices(words[part][lane / 16] + at, high[0], high[1], low[0], low[1]);
    }
  }
};

INLINE void multiply_add(float (&sum)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
      "%3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// A tensor core's sums round toward zero, which would add up over a long row. So each starts from zero, takes the small
// products first, and joins the total by an ordinary addition.
template <class A, class B, class Sum>
INLINE void add_piece(Sum (&sums)[4], const Fragment<A, 4>& a, const Fragment<B, 2>& b) {
  constexpr bool complex_a = sizeof(A) == 8, complex_b = sizeof(B) == 8;
  float re[4] = {}, im[4] = {};
  const auto each_product = [&](auto add) {
    add(re, a.parts[0], b.parts[0]);
    if constexpr (complex_b) add(im, a.parts[0], b.parts[1]);
    if constexpr (complex_a && complex_b) add(re, -a.parts[1], b.parts[1]);
    if constexpr (complex_a) add(im, a.parts[1], b.parts[0]);
  };
  each_product([](auto& sum, const auto& x, const auto& y) {
    multiply_add(sum, x.low, y.high);
    multiply_add(sum, x.high, y.low);
  });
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

template <class Tile, class T, int Count>
INLINE void load_fragment(const Tile& tile, int top, int first, Fragment<T, Count>& piece) {
  if constexpr (Tile::splits) {
    tile.get(top, first, piece);
  } else {
    const int group = threadIdx.x % 32 / 4, member = threadIdx.x % 4;
    EACH(r, Count) piece.set(r, tile(top + group + r % (Count / 2) * 8, first + member + r / (Count / 2) * 4));
  }
}

template <int Down, int Across, class Sum, class A, class B>
INLINE void add_terms(Sum (&sums)[Down][Across][4], const A& a, const B& b, int top, int left, int first) {
  Fragment<typename B::Value, 2> columns[Across];
  EACH(j, Across) load_fragment(b, left + 8 * j, first, columns[j]);
  EACH(i, Down) {
    Fragment<typename A::Value, 4> rows;
    load_fragment(a, top + 16 * i, first, rows);
    EACH(j, Across) add_piece(sums[i][j], rows, columns[j]);
  }
}
#endif
