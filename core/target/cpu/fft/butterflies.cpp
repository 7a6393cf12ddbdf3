// Each lane of a vector is a transform of its own, with real and imaginary parts apart, so only the first loads and the
// last stores shuffle. An inverse is a forward transform with the parts swapped on the way in and out. Twiddles come
// before their butterflies, so that a whole round has the same ones.
#include "target/cpu/fft/butterflies.hpp"

#include <array>
#include <cstring>
#include <numbers>
#include <utility>

namespace wavefuse::core::cpu {
namespace {

// `low` and `high` interleave two vectors, and `even` and `odd` undo that. They keep to each half of a vector, which
// is quickest, and which leaves the value at places[i] of a line in lane i.
struct Single {
  using Part = float;
  using Vector = float __attribute__((vector_size(line_bytes / 2)));
  static constexpr std::array<std::int64_t, 8> places{0, 1, 4, 5, 2, 3, 6, 7};

  static Vector low(Vector a, Vector b) { return __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13); }
  static Vector high(Vector a, Vector b) { return __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15); }
  static Vector even(Vector a, Vector b) { return __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14); }
  static Vector odd(Vector a, Vector b) { return __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15); }
  static Vector swapped_pairs(Vector a) { return __builtin_shufflevector(a, a, 1, 0, 3, 2, 5, 4, 7, 6); }
  static Vector reversed_pairs(Vector a) { return __builtin_shufflevector(a, a, 6, 7, 4, 5, 2, 3, 0, 1); }
  static Vector firsts(Vector a) { return __builtin_shufflevector(a, a, 0, 0, 2, 2, 4, 4, 6, 6); }
  static Vector seconds(Vector a) { return __builtin_shufflevector(a, a, 1, 1, 3, 3, 5, 5, 7, 7); }
};

struct Double {
  using Part = double;
  using Vector = double __attribute__((vector_size(line_bytes / 2)));
  static constexpr std::array<std::int64_t, 4> places{0, 2, 1, 3};

  static Vector low(Vector a, Vector b) { return __builtin_shufflevector(a, b, 0, 4, 2, 6); }
  static Vector high(Vector a, Vector b) { return __builtin_shufflevector(a, b, 1, 5, 3, 7); }
  static Vector even(Vector a, Vector b) { return low(a, b); }
  static Vector odd(Vector a, Vector b) { return high(a, b); }
  static Vector swapped_pairs(Vector a) { return __builtin_shufflevector(a, a, 1, 0, 3, 2); }
  static Vector reversed_pairs(Vector a) { return __builtin_shufflevector(a, a, 2, 3, 0, 1); }
  static Vector firsts(Vector a) { return low(a, a); }
  static Vector seconds(Vector a) { return high(a, a); }
};

template <int Count, class Body>
void unrolled(const Body& body) {
  [&]<int... I>(std::integer_sequence<int, I...>) { (body(std::integral_constant<int, I>()), ...); }
  (std::make_integer_sequence<int, Count>());
}

// A transform of up to 8 points in registers, where point j is get(j). `layers` gives the butterflies.
template <int N, class Get, class Layers>
auto in_registers(const Get& get, const Layers& layers) {
  std::array<decltype(get(0)), N> result;
  if constexpr (N == 1) {
    return decltype(result){get(0)};
  } else {
    const auto evens = in_registers<N / 2>([&](int j) { return get(2 * j); }, layers);
    const auto odds = in_registers<N / 2>([&](int j) { return get(2 * j + 1); }, layers);
    unrolled<N / 2>([&](auto k) { layers.template pair<N, k>(evens[k], odds[k], result[k], result[k + N / 2]); });
    return result;
  }
}

template <class Precision>
class Butterflies {
 public:
  template <bool Inverse>
  static void columns(const Lines& lines) {
    for (std::int64_t i = 0; i < lines.repeats; ++i) {
      const Stored<Inverse> data{lines.data + i * lines.repeat_stride, lines.stride};
      transform(lines.count, data, NoTwiddles{reinterpret_cast<const Split<Part>*>(lines.roots)}, work_of(lines), data);
    }
  }

  // A first round across a row leaves a shorter transform for each lane.
  template <bool Inverse>
  static void rows(const Lines& lines) {
    for (std::int64_t i = 0; i < lines.repeats; ++i) {
      const Stored<Inverse> data{lines.data + i * lines.repeat_stride, line_bytes};
      across_row<Inverse>(data.first, lines.count, work_of(lines));
      transform(lines.count, Work{work_of(lines)}, Twiddles<Vector>{reinterpret_cast<const Line*>(lines.roots)},
                work_of(lines), data);
    }
  }

  // Pairs of real values count as complex ones, which halves the work.
  template <RealRows Kind>
  static void real_rows(const Lines& lines) {
    Lines one = lines;
    one.repeats = 1;
    for (std::int64_t i = 0; i < lines.repeats; ++i, one.data += lines.repeat_stride) {
      if (Kind != RealRows::from_half) rows<false>(one);
      untangle<Kind>(one.data, lines.count * line_bytes, lines.untangling_roots);
      if (Kind == RealRows::from_half) rows<true>(one);
    }
  }

  static void prepare(std::byte* roots, std::int64_t lines) {
    for (std::int64_t i = 0; i < lines; ++i) reinterpret_cast<Line*>(roots)[i] = split(roots + i * line_bytes);
  }

 private:
  using Part = typename Precision::Part;
  using Vector = typename Precision::Vector;
  static constexpr int lanes = Precision::places.size();
  static constexpr Part half_root = std::numbers::sqrt2_v<Part> / 2;

  template <class T>
  struct Split {
    T re;
    T im;
  };
  using Line = Split<Vector>;

  static Line* work_of(const Lines& lines) { return reinterpret_cast<Line*>(lines.work); }

  static Vector load(const std::byte* from) {
    Vector values;
    std::memcpy(&values, from, sizeof values);
    return values;
  }

  static void store(std::byte* to, Vector values) { std::memcpy(to, &values, sizeof values); }

  // Parts the spectra of the even and the odd values, and joins them into the whole one, whose upper half mirrors
  // the lower. `half` is the size of each in bytes. With conjugate roots, it is its own inverse.
  template <RealRows Kind>
  static void untangle(std::byte* data, std::int64_t half, const std::byte* roots) {
    constexpr std::int64_t value = 2 * sizeof(Part);
    constexpr std::int64_t group = sizeof(Vector);
    const Vector conjugate = Precision::low(Vector{} + 1, Vector{} - 1);
    constexpr bool inverse = Kind == RealRows::from_half;
    const Vector halves = Vector{} + Part{inverse ? 1 : 0.5};
    for (std::int64_t at = 0; 2 * at < half; at += group) {
      const Vector a = load(data + value + at);
      const Vector b = Precision::reversed_pairs(load(data + half - group - at)) * (conjugate * halves);
      const Vector even = a * halves + b;
      const Vector odd = a * halves - b;
      const Vector root = load(roots + at);
      const Vector turned = odd * Precision::firsts(root) - Precision::swapped_pairs(odd) * Precision::seconds(root) *
                                                                (inverse ? -conjugate : conjugate);
      store(data + value + at, even + turned);
      store(data + half - group - at, Precision::reversed_pairs(even - turned) * conjugate);
      if (Kind != RealRows::to_whole) continue;
      store(data + half + value + at, even - turned);
      store(data + 2 * half - group - at, Precision::reversed_pairs(even + turned) * conjugate);
    }
    auto* const ends = reinterpret_cast<Split<Part>*>(data);
    const Part first = ends->re;
    const Part second = inverse ? ends[half / value].re : ends->im;
    ends[half / value] = {first - second, 0};
    ends[0] = {first + second, inverse ? first - second : 0};
  }

  static Line split(const std::byte* from) {
    const Vector a = load(from);
    const Vector b = load(from + sizeof a);
    return {Precision::even(a, b), Precision::odd(a, b)};
  }

  // Lines of the tile.
  template <bool Inverse>
  struct Stored {
    std::byte* first;
    std::int64_t stride;

    Stored every(int step, int from) const { return {first + from * stride, step * stride}; }
    Line get(std::int64_t i) const {
      // The hardware does not follow the strides of columns, and their neighbours are wanted next.
      __builtin_prefetch(first + i * stride + line_bytes, 1, 2);
      const Line x = split(first + i * stride);
      return {Inverse ? x.im : x.re, Inverse ? x.re : x.im};
    }
    void put(std::int64_t i, const Line& x) const {
      const Vector a = Inverse ? Precision::low(x.im, x.re) : Precision::low(x.re, x.im);
      const Vector b = Inverse ? Precision::high(x.im, x.re) : Precision::high(x.re, x.im);
      store(first + i * stride, a);
      store(first + i * stride + sizeof a, b);
    }
  };

  // Part by part: GCC copies a whole struct in halves of a vector, which stalls the load that follows.
  struct Work {
    Line* first;

    Line get(std::int64_t i) const { return {first[i].re, first[i].im}; }
    void put(std::int64_t i, const Line& x) const {
      first[i].re = x.re;
      first[i].im = x.im;
    }
  };

  // What point j of a round is multiplied by.
  template <class T>
  struct Twiddles {
    const Split<T>* roots;

    Twiddles after(int radix) const { return {roots + (radix - 1)}; }
    template <int Radix>
    auto held() const {
      // Copies, since for all that the compiler knows a store could change those in memory.
      std::array<Split<T>, Radix - 1> own;
      unrolled<Radix - 1>([&](auto j) { own[j] = {roots[j].re, roots[j].im}; });
      return [own](int j, const Line& x) -> Line {
        if (j == 0) return {x.re, x.im};
        const T re = own[j - 1].re;
        const T im = own[j - 1].im;
        return {x.re * re - x.im * im, x.re * im + x.im * re};
      };
    }
  };

  struct NoTwiddles {
    const Split<Part>* later_roots;

    Twiddles<Part> after(int /*radix*/) const { return {later_roots}; }
    template <int Radix>
    static auto held() {
      return [](int /*j*/, const Line& x) { return Line{x.re, x.im}; };
    }
  };

  // These two give a plus and minus b * exp(-2 pi i K / N).
  struct Apart {
    template <int N, int K>
    void pair(const Line& a, const Line& b, Line& sum, Line& difference) const {
      const Vector re = 4 * K < N ? b.re : b.im;
      const Vector im = 4 * K < N ? b.im : -b.re;
      if constexpr (4 * K % N == 0) {
        sum = {a.re + re, a.im + im};
        difference = {a.re - re, a.im - im};
      } else {
        sum = {a.re + (re + im) * half_root, a.im + (im - re) * half_root};
        difference = {a.re - (re + im) * half_root, a.im - (im - re) * half_root};
      }
    }
  };

  template <bool Inverse>
  struct Interleaved {
    template <int N, int K>
    void pair(Vector a, Vector b, Vector& sum, Vector& difference) const {
      const Vector signs = Precision::low(Vector{} + (Inverse ? -1 : 1), Vector{} + (Inverse ? 1 : -1));
      if constexpr (K == 0) {
        sum = a + b;
        difference = a - b;
      } else if constexpr (4 * K == N) {
        sum = a + Precision::swapped_pairs(b) * signs;
        difference = a - Precision::swapped_pairs(b) * signs;
      } else {
        const Vector turned = Precision::swapped_pairs(b) * signs + (K == 1 ? b : -b);
        sum = a + turned * half_root;
        difference = a - turned * half_root;
      }
    }
  };

  static void transpose(std::array<Vector, lanes>& rows) {
    // First within each half of each half of the rows.
    constexpr int half = lanes / 2;
    unrolled<half / 2>([&](auto) {
      const std::array<Vector, lanes> old = rows;
      unrolled<half>([&](auto i) {
        constexpr int from = i / (half / 2) * half + i % (half / 2);
        rows[2 * i] = Precision::low(old[from], old[from + half / 2]);
        rows[2 * i + 1] = Precision::high(old[from], old[from + half / 2]);
      });
    });
  }

  // Transposing interleaved values also takes their parts apart.
  template <bool Inverse>
  [[gnu::flatten]] static void across_row(const std::byte* data, std::int64_t count, Line* work) {
    const std::int64_t apart = count / lanes * line_bytes;
    for (const Line* end = work + count; work != end; work += lanes / 2, data += sizeof(Vector)) {
      const auto x = in_registers<lanes>([&](int j) { return load(data + j * apart); }, Interleaved<Inverse>());
      std::array<Vector, lanes> parts;
      unrolled<lanes>([&](auto lane) { parts[lane] = x[Precision::places[lane]]; });
      transpose(parts);
      // Stores finish the transposition, since shuffles between the halves of a vector are slow on some processors.
      unrolled<2 * lanes>([&](auto i) {
        constexpr int row = (i / 2 % (lanes / 2) ^ (Inverse ? 1 : 0)) + i % 2 * (lanes / 2);
        constexpr std::size_t half = sizeof(Vector) / 2;
        std::memcpy(reinterpret_cast<std::byte*>(work) + (2 * row + i / lanes) * half,
                    reinterpret_cast<const std::byte*>(&parts[i / 2]) + i % 2 * half, half);
      });
    }
  }

  // Depth first, so that all but the first rounds stay in the nearest cache. Gives the roots that follow its own.
  template <class From, class Turns, class To>
  static auto transform(std::int64_t count, From from, Turns turns, Line* work, To to) -> decltype(turns.after(1)) {
    if (count == fewest_lines) return last_rounds(1, from, turns, to);
    const int radix = radix_for(count);
    const std::int64_t share = radix == 4 ? count / 4 : fewest_lines;
    if (radix == 2) round<2>(share, from, turns, work);
    if (radix == 4) round<4>(share, from, turns, work);
    if (radix == 8) round<8>(share, from, turns, work);
    auto next = turns.after(radix);
    if (share == fewest_lines) return last_rounds(radix, Work{work}, next, to);
    for (int k = 0; k < radix; ++k, work += share) next = transform(share, Work{work}, next, work, to.every(radix, k));
    return next;
  }

  template <int Radix, class From, class Turns>
  [[gnu::flatten]] static void round(std::int64_t share, From from, Turns turns, Line* work) {
    const auto turned = turns.template held<Radix>();
    for (std::int64_t j = 0; j < share; ++j) {
      const auto x = in_registers<Radix>([&](int i) { return turned(i, from.get(j + i * share)); }, Apart());
      unrolled<Radix>([&](auto k) { Work{work}.put(j + k * share, x[k]); });
    }
  }

  template <class From, class Turns, class To>
  [[gnu::flatten]] static auto last_rounds(int shares, From from, Turns turns, To to) {
    for (int share = 0; share < shares; ++share) {
      const auto turned = turns.template held<fewest_lines>();
      const auto point = [&](int i) { return turned(i, from.get(share * fewest_lines + i)); };
      const auto x = in_registers<fewest_lines>(point, Apart());
      unrolled<fewest_lines>([&, own = to.every(shares, share)](auto k) { own.put(k, x[k]); });
      if constexpr (!std::is_same_v<Turns, NoTwiddles>) turns = turns.after(fewest_lines);
    }
    return turns.after(1);
  }
};

}  // namespace

LinesLoop row_loop(bool wide, bool inverse) {
  if (wide) return inverse ? Butterflies<Double>::rows<true> : Butterflies<Double>::rows<false>;
  return inverse ? Butterflies<Single>::rows<true> : Butterflies<Single>::rows<false>;
}

LinesLoop real_row_loop(bool wide, RealRows kind) {
  using enum RealRows;
  if (kind == to_whole)
    return wide ? Butterflies<Double>::real_rows<to_whole> : Butterflies<Single>::real_rows<to_whole>;
  if (kind == to_half) return wide ? Butterflies<Double>::real_rows<to_half> : Butterflies<Single>::real_rows<to_half>;
  return wide ? Butterflies<Double>::real_rows<from_half> : Butterflies<Single>::real_rows<from_half>;
}

LinesLoop column_loop(bool wide, bool inverse) {
  if (wide) return inverse ? Butterflies<Double>::columns<true> : Butterflies<Double>::columns<false>;
  return inverse ? Butterflies<Single>::columns<true> : Butterflies<Single>::columns<false>;
}

void prepare_row_roots(bool wide, std::byte* roots, std::int64_t lines) {
  (wide ? Butterflies<Double>::prepare : Butterflies<Single>::prepare)(roots, lines);
}

}  // namespace wavefuse::core::cpu
