#include "target/cpu/strips/elementwise.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>
#include <type_traits>

#include "ir/dtype.hpp"
#include "ir/functions.hpp"
#include "ir/random.hpp"
#include "target/cpu/strips/instruction_set.hpp"
#include "target/cpu/strips/shuffled_loops.hpp"

// glibc has vector forms of these, but only says so under -ffast-math, which would lose NaN and Inf.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#if __GLIBC_PREREQ(2, 35)
#define WAVEFUSE_VECTOR_FORM(name, ...)                                        \
  extern "C" decltype(::name##f) name##f __attribute__((simd("notinbranch"))); \
  extern "C" double name(__VA_ARGS__) noexcept __attribute__((simd("notinbranch")));
WAVEFUSE_VECTOR_FORM(exp, double)
WAVEFUSE_VECTOR_FORM(log, double)
WAVEFUSE_VECTOR_FORM(log10, double)
WAVEFUSE_VECTOR_FORM(sin, double)
WAVEFUSE_VECTOR_FORM(cos, double)
WAVEFUSE_VECTOR_FORM(erf, double)
WAVEFUSE_VECTOR_FORM(tan, double)
WAVEFUSE_VECTOR_FORM(asin, double)
WAVEFUSE_VECTOR_FORM(acos, double)
WAVEFUSE_VECTOR_FORM(atan, double)
WAVEFUSE_VECTOR_FORM(sinh, double)
WAVEFUSE_VECTOR_FORM(cosh, double)
WAVEFUSE_VECTOR_FORM(tanh, double)
WAVEFUSE_VECTOR_FORM(log2, double)
WAVEFUSE_VECTOR_FORM(log1p, double)
WAVEFUSE_VECTOR_FORM(expm1, double)
WAVEFUSE_VECTOR_FORM(pow, double, double)
WAVEFUSE_VECTOR_FORM(atan2, double, double)
WAVEFUSE_VECTOR_FORM(hypot, double, double)
#endif
#endif

namespace wavefuse::core::cpu {
namespace {

template <class T>
struct Complex {
  T re;
  T im;
};

template <class T>
struct Elements {
  const T* data;
  T operator[](int i) const { return data[i]; }
  static void put(void* out, int i, T value) { static_cast<T*>(out)[i] = value; }
  explicit Elements(const void* data) : data(static_cast<const T*>(data)) {}
};

// Part by part, which is how the vectoriser needs to see it.
template <class T>
struct Elements<Complex<T>> {
  const T* data;
  Complex<T> operator[](std::ptrdiff_t i) const { return {data[2 * i], data[2 * i + 1]}; }
  static void put(void* out, std::ptrdiff_t i, Complex<T> value) {
    static_cast<T*>(out)[2 * i] = value.re;
    static_cast<T*>(out)[2 * i + 1] = value.im;
  }
  explicit Elements(const void* data) : data(static_cast<const T*>(data)) {}
};

// Marks an argument that is one number.
template <class T>
struct One {};

template <class T>
struct Elements<One<T>> {
  T value;
  T operator[](int /*i*/) const { return value; }
  explicit Elements(const void* data) : value(Elements<T>(data)[0]) {}
};

template <class Function, class... Args>
void run(void* out, int count, Elements<Args>... args) {
  WAVEFUSE_INDEPENDENT
  for (int i = 0; i < count; ++i) Elements<decltype(Function()(args[i]...))>::put(out, i, Function()(args[i]...));
}

template <class Function, class A, class B, class C>
void loop(void* out, const void* a, [[maybe_unused]] const void* b, [[maybe_unused]] const void* c, int count) {
  if constexpr (std::is_void_v<B>) {
    run<Function>(out, count, Elements<A>(a));
  } else if constexpr (std::is_void_v<C>) {
    run<Function>(out, count, Elements<A>(a), Elements<B>(b));
  } else {
    run<Function>(out, count, Elements<A>(a), Elements<B>(b), Elements<C>(c));
  }
}

template <class A, class B = void, class C = void, class Function>
ElementLoop over(Function /*function*/) {
  return widest<loop<Function, A, B, C>>();
}

template <class A, class Function>
ElementLoop costly_over(Function /*function*/) {
  return widest<loop<Function, A, void, void>>();
}

template <class To, class From>
To converted(From x) {
  using Range = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<To>) {
    return static_cast<To>(x);
  } else if constexpr (std::is_integral_v<From>) {
    return static_cast<To>(std::min<std::int64_t>(std::max<std::int64_t>(x, Range::min()), Range::max()));
  } else if constexpr (sizeof(To) < sizeof(From)) {
    const From whole = std::isnan(x) ? 0 : std::nearbyint(x);
    const From raised = whole < Range::min() ? Range::min() : whole;
    return static_cast<To>(raised > Range::max() ? Range::max() : raised);
  } else {
    // The largest integer has no exact floating form, so the comparison is with the power of two above it.
    const From whole = std::isnan(x) ? 0 : std::nearbyint(x);
    if (whole >= static_cast<From>(Range::max())) return Range::max();
    return whole <= static_cast<From>(Range::min()) ? Range::min() : static_cast<To>(whole);
  }
}

ElementLoop cast_loop(DType to, DType from) {
  return with_part(from, [&]<class From>(From) {
    if (!is_complex(to)) {
      return with_part(to, []<class To>(To) { return over<From>([](From x) { return converted<To>(x); }); });
    }
    return with_floating_part(to, [&]<class To>(To) {
      if constexpr (std::is_floating_point_v<From>) {
        if (is_complex(from))
          return over<Complex<From>>([](Complex<From> x) { return Complex<To>{To(x.re), To(x.im)}; });
      }
      return over<From>([](From x) { return Complex<To>{static_cast<To>(x), 0}; });
    });
  });
}

// R and Z stand for a real and a complex second argument.
template <class T, class R, class Z>
ElementLoop arithmetic_loop(ScalarOp op, const std::vector<DType>& args) {
  using C = Complex<T>;
  if (args.size() != 2) return nullptr;
  if (!is_complex(args[0])) {
    if (op == ScalarOp::add) return over<T, R>([](T a, T b) { return a + b; });
    if (op == ScalarOp::subtract) return over<T, R>([](T a, T b) { return a - b; });
    if (op == ScalarOp::multiply) return over<T, R>([](T a, T b) { return a * b; });
    if (op == ScalarOp::divide) return over<T, R>([](T a, T b) { return a / b; });
  } else if (!is_complex(args[1])) {
    if (op == ScalarOp::multiply) return over<C, R>([](C a, T b) { return C{a.re * b, a.im * b}; });
    if (op == ScalarOp::divide) return over<C, R>([](C a, T b) { return C{a.re / b, a.im / b}; });
  } else {
    if (op == ScalarOp::add) return over<C, Z>([](C a, C b) { return C{a.re + b.re, a.im + b.im}; });
    if (op == ScalarOp::subtract) return over<C, Z>([](C a, C b) { return C{a.re - b.re, a.im - b.im}; });
    if (op == ScalarOp::multiply) {
      return over<C, Z>([](C a, C b) { return C{a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; });
    }
  }
  return nullptr;
}

// Operations whose last argument is complex.
template <class T>
ElementLoop complex_loop(ScalarOp op) {
  using C = Complex<T>;
  // clang-format off
  switch (op) {
    case ScalarOp::negate: return over<C>([](C a) { return C{-a.re, -a.im}; });
    case ScalarOp::conj: return over<C>([](C a) { return C{a.re, -a.im}; });
    case ScalarOp::real: return over<C>([](C a) { return a.re; });
    case ScalarOp::imag: return over<C>([](C a) { return a.im; });
    case ScalarOp::abs2: return over<C>([](C a) { return a.re * a.re + a.im * a.im; });
    case ScalarOp::where:
      return over<T, C, C>([](T test, C a, C b) { return C{test != 0 ? a.re : b.re, test != 0 ? a.im : b.im}; });
    default: throw std::logic_error("no such operation on complex numbers");
  }
  // clang-format on
}

// glibc's vector form is a little low and rough near zero, which builds up in a loop of small turns.
float cosine(float x) {
  const float far = std::cos(x);
  const float z = x * x;
  const float near =
      1 + z * (-1.0F / 2 + z * (1.0F / 24 + z * (-1.0F / 720 + z * (1.0F / 40320 - z * (1.0F / 3628800)))));
  return z < 1 ? near : far;
}
double cosine(double x) { return std::cos(x); }

template <class T>
ElementLoop real_loop(ScalarOp op) {
  // clang-format off
  switch (op) {
    case ScalarOp::negate: return over<T>([](T a) { return -a; });
    case ScalarOp::where: return over<T, T, T>([](T test, T a, T b) { return test != 0 ? a : b; });
    case ScalarOp::complex: return over<T, T>([](T a, T b) { return Complex<T>{a, b}; });
    case ScalarOp::abs: return over<T>([](T a) { return std::abs(a); });
    case ScalarOp::sqrt: return over<T>([](T a) { return std::sqrt(a); });
    case ScalarOp::exp: return over<T>([](T a) { return std::exp(a); });
    case ScalarOp::log: return over<T>([](T a) { return std::log(a); });
    case ScalarOp::log10: return over<T>([](T a) { return std::log10(a); });
    case ScalarOp::sin: return over<T>([](T a) { return std::sin(a); });
    case ScalarOp::cos: return over<T>([](T a) { return cosine(a); });
    case ScalarOp::erf: return costly_over<T>([](T a) { return std::erf(a); });
    case ScalarOp::tan: return costly_over<T>([](T a) { return std::tan(a); });
    case ScalarOp::asin: return costly_over<T>([](T a) { return std::asin(a); });
    case ScalarOp::acos: return costly_over<T>([](T a) { return std::acos(a); });
    case ScalarOp::atan: return costly_over<T>([](T a) { return std::atan(a); });
    case ScalarOp::sinh: return costly_over<T>([](T a) { return std::sinh(a); });
    case ScalarOp::cosh: return costly_over<T>([](T a) { return std::cosh(a); });
    case ScalarOp::tanh: return costly_over<T>([](T a) { return std::tanh(a); });
    case ScalarOp::log2: return costly_over<T>([](T a) { return std::log2(a); });
    case ScalarOp::log1p: return costly_over<T>([](T a) { return std::log1p(a); });
    case ScalarOp::expm1: return costly_over<T>([](T a) { return std::expm1(a); });
    case ScalarOp::floor: return over<T>([](T a) { return std::floor(a); });
    case ScalarOp::round: return over<T>([](T a) { return std::nearbyint(a); });
    case ScalarOp::power: return over<T, T>([](T a, T b) { return std::pow(a, b); });
    case ScalarOp::modulo: return over<T, T>([](T a, T b) { return python_modulo(a, b); });
    case ScalarOp::atan2: return over<T, T>([](T a, T b) { return std::atan2(a, b); });
    case ScalarOp::hypot: return over<T, T>([](T a, T b) { return std::hypot(a, b); });
    case ScalarOp::min: return over<T, T>([](T a, T b) { return a < b || std::isnan(a) ? a : b; });
    case ScalarOp::max: return over<T, T>([](T a, T b) { return a > b || std::isnan(a) ? a : b; });
    case ScalarOp::less: return over<T, T>([](T a, T b) { return a < b ? T{1} : T{0}; });
    case ScalarOp::less_equal: return over<T, T>([](T a, T b) { return a <= b ? T{1} : T{0}; });
    case ScalarOp::equal: return over<T, T>([](T a, T b) { return a == b ? T{1} : T{0}; });
    case ScalarOp::not_equal: return over<T, T>([](T a, T b) { return a != b ? T{1} : T{0}; });
    case ScalarOp::to_float16: return over<T>([](T a) { return static_cast<T>(encoding::to_float16(static_cast<float>(a))); });
    case ScalarOp::from_float16: return over<T>([](T a) { return T{encoding::from_float16(static_cast<std::int32_t>(a))}; });
    case ScalarOp::to_bfloat16: return over<T>([](T a) { return static_cast<T>(encoding::to_bfloat16(static_cast<float>(a))); });
    case ScalarOp::from_bfloat16: return over<T>([](T a) { return T{encoding::from_bfloat16(static_cast<std::int32_t>(a))}; });
    case ScalarOp::ranked: return over<T, T>([](T a, T b) { return static_cast<T>(ranked(a, b)); });
    case ScalarOp::ranked_place: return over<T>([](T a) { return static_cast<T>(ranked_place(a)); });
    case ScalarOp::ranked_value: return over<T>([](T a) { return static_cast<T>(ranked_value(a)); });
    case ScalarOp::cast: case ScalarOp::add: case ScalarOp::subtract: case ScalarOp::multiply: case ScalarOp::divide:
    case ScalarOp::conj: case ScalarOp::real: case ScalarOp::imag: case ScalarOp::abs2: case ScalarOp::random: break;
  }
  // clang-format on
  throw std::logic_error("no such operation on real numbers");
}

}  // namespace

ElementLoop element_loop(ScalarOp op, DType result, const std::vector<DType>& args) {
  if (const ElementLoop shuffled = shuffled_loop(op, result, args)) return shuffled;
  if (op == ScalarOp::cast) return cast_loop(result, args[0]);
  return with_floating_part(result, [&]<class T>(T) {
    if (op == ScalarOp::random) {
      return over<double, double>([](double counter, double seed) {
        return static_cast<T>(random_unit(static_cast<std::int64_t>(counter), static_cast<std::int64_t>(seed)));
      });
    }
    if (const ElementLoop found = arithmetic_loop<T, T, Complex<T>>(op, args)) return found;
    return is_complex(args.back()) ? complex_loop<T>(op) : real_loop<T>(op);
  });
}

ElementLoop element_loop_with_scalar(ScalarOp op, DType result, const std::vector<DType>& args) {
  return with_floating_part(result, [&]<class T>(T) { return arithmetic_loop<T, One<T>, One<Complex<T>>>(op, args); });
}

}  // namespace wavefuse::core::cpu
