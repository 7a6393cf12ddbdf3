#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "cpu/harness.hpp"

namespace wavefuse::core::test {
namespace {

template <class Result, class... Args>
std::vector<Result> apply(ScalarOp op, DType result_dtype, DType dtype, std::vector<Args>... args) {
  const Variable point{0, std::max({std::ssize(args)...})};
  OneStep step;
  Program program{{code::Load{step.add(dtype, args), args.size() == 1 ? Index(0) : point}, dtype}...};
  const auto count = static_cast<ValueId>(program.size());
  program.push_back({code::Apply{op, count == 1 ? std::vector{0} : std::vector{0, 1}}, result_dtype});
  std::vector<Result> result(point.extent);
  step.run(Kernel{{point}, {}, {{}, {}, program, step.add(result_dtype, result), {{point, count}}}});
  return result;
}

template <class T>
bool close(T value, long double exact) {
  const auto expected = static_cast<T>(exact);
  if (std::isnan(expected)) return std::isnan(value);
  return value == expected || std::abs(value - exact) <= 4 * std::numeric_limits<T>::epsilon() * std::abs(exact);
}

using Real = long double;
struct Case {
  ScalarOp op;
  int arity;
  Real (*exact)(Real, Real);
};

const std::vector<Case> cases = {
    {ScalarOp::sqrt, 1, [](Real a, Real) { return std::sqrt(a); }},
    {ScalarOp::exp, 1, [](Real a, Real) { return std::exp(a); }},
    {ScalarOp::log, 1, [](Real a, Real) { return std::log(a); }},
    {ScalarOp::log10, 1, [](Real a, Real) { return std::log10(a); }},
    {ScalarOp::sin, 1, [](Real a, Real) { return std::sin(a); }},
    {ScalarOp::cos, 1, [](Real a, Real) { return std::cos(a); }},
    {ScalarOp::floor, 1, [](Real a, Real) { return std::floor(a); }},
    {ScalarOp::round, 1, [](Real a, Real) { return std::rint(a); }},
    {ScalarOp::divide, 2, [](Real a, Real b) { return a / b; }},
    {ScalarOp::power, 2, [](Real a, Real b) { return std::pow(a, b); }},
    {ScalarOp::atan2, 2, [](Real a, Real b) { return std::atan2(a, b); }},
    {ScalarOp::hypot, 2, [](Real a, Real b) { return std::hypot(a, b); }},
    {ScalarOp::min, 2, [](Real a, Real b) { return std::isunordered(a, b) ? a + b : std::min(a, b); }},
    {ScalarOp::max, 2, [](Real a, Real b) { return std::isunordered(a, b) ? a + b : std::max(a, b); }},
    {ScalarOp::not_equal, 2, [](Real a, Real b) { return a != b ? 1.0L : 0.0L; }}};

TEST_CASE_TEMPLATE("real operations are right at ordinary and special values, with each instruction set", T, float,
                   double) {
  const DType dtype = floating_type(false, sizeof(T) == 8);
  const T infinity = std::numeric_limits<T>::infinity();
  const std::vector<T> values = {0,     -T{0}, 1,   -1,    0.5,    2.5,      -3.5,      2,
                                 0.125, 17,    1e9, 1e30F, -1e30F, infinity, -infinity, NAN};
  std::vector<T> a;
  std::vector<T> b;
  for (const T value : values) {
    a.insert(a.end(), values.size(), value);
    b.insert(b.end(), values.begin(), values.end());
  }
  for (const bool plain : {true, false}) {
    plain ? setenv("WAVEFUSE_NO_AVX2", "1", 1) : unsetenv("WAVEFUSE_NO_AVX2");
    for (const Case& each : cases) {
      const auto result = each.arity == 1 ? apply<T>(each.op, dtype, dtype, a) : apply<T>(each.op, dtype, dtype, a, b);
      for (std::size_t i = 0; i < a.size(); ++i) {
        if (!close(result[i], each.exact(a[i], b[i])))
          FAIL_CHECK(static_cast<int>(each.op), " of ", a[i], " and ", b[i]);
      }
    }
  }
}

TEST_CASE("modulo takes the divisor's sign") {
  const std::vector<float> a = {5, -5, 5, -5, 6};
  const std::vector<float> b = {3, 3, -3, -3, 3};
  CHECK(apply<float>(ScalarOp::modulo, DType::float32, DType::float32, a, b) == std::vector<float>{2, 1, -1, -2, 0});
}

TEST_CASE("a complex product is right with an array or one number on either side") {
  using Complex = std::complex<float>;
  const auto a = noise<Complex>(1000);
  for (const std::int64_t count : {1, 1000}) {
    const auto b = noise<Complex>(count, 2);
    std::vector<Complex> expected = a;
    for (std::size_t i = 0; i < a.size(); ++i) expected[i] *= b[i % count];
    CHECK(relative_error(apply<Complex>(ScalarOp::multiply, DType::complex64, DType::complex64, a, b), expected) <
          1e-7);
    CHECK(relative_error(apply<Complex>(ScalarOp::multiply, DType::complex64, DType::complex64, b, a), expected) <
          1e-7);
  }
}

TEST_CASE_TEMPLATE("casts to integers round half to even and saturate", T, std::int8_t, std::uint16_t, std::int32_t,
                   std::int64_t) {
  const DType dtype = std::array{DType::int8, DType::uint16, DType::int32, DType::int64}[std::countr_zero(sizeof(T))];
  const std::vector<float> values = {0.5, 1.5, 2.5, 99.6F, NAN, 1e19F, -1e19F, INFINITY};
  using Range = std::numeric_limits<T>;
  const std::vector<T> expected = {0, 2, 2, 100, 0, Range::max(), Range::min(), Range::max()};
  CHECK(apply<T>(ScalarOp::cast, dtype, DType::float32, values) == expected);
  CHECK(apply<T>(ScalarOp::cast, dtype, DType::float64, std::vector<double>(values.begin(), values.end())) == expected);
}

}  // namespace
}  // namespace wavefuse::core::test
