#include <cstdlib>
#include <filesystem>
#include <numbers>

#include "cpu/harness.hpp"

namespace wavefuse::core::test {
namespace {

using Exact = std::complex<long double>;
using Complex = std::complex<float>;

Exact root(std::int64_t power, std::int64_t n) {
  return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (power % n) / n);
}

template <class T>
std::vector<Exact> direct_dft(const std::vector<T>& data, const Sizes& sizes, const Axes& axes) {
  std::vector<Exact> values(data.begin(), data.end());
  for (const int axis : axes) {
    const std::int64_t n = sizes[axis];
    const std::int64_t stride = dense_strides(sizes)[axis];
    std::vector<Exact> roots(n);
    for (std::int64_t k = 0; k < n; ++k) roots[k] = root(k, n);
    std::vector<Exact> result(values.size());
    for (std::int64_t at = 0; at < std::ssize(values); ++at) {
      const std::int64_t k = at / stride % n;
      for (std::int64_t i = 0; i < n; ++i) result[at] += values[at + (i - k) * stride] * roots[i * k % n];
    }
    values = result;
  }
  return values;
}

// One phase over all axes but the first.
Kernel fused(FftKind kind, const Axes& axes, const Operand& from, const Operand& to, const Plan& plan) {
  const Variable row{0, from.sizes[0]};
  Phase phase{{}, {}, 0, Transform{kind, {}, to.sizes[axes.back()]}};
  Variables result;
  Indices in{row};
  Indices out{row};
  for (int i = 1; i < std::ssize(from.sizes); ++i) {
    in.emplace_back(phase.axes.emplace_back(Variable{i, from.sizes[i]}));
    out.emplace_back(result.emplace_back(Variable{10 + i, to.sizes[i]}));
  }
  for (const int axis : axes) std::get<Transform>(phase.work).axes.push_back(axis - 1);
  phase.program = {{code::Load{from.buffer, flatten(in, from.sizes)}, plan.buffers[from.buffer].dtype}};
  if (kind == FftKind::forward && !is_complex(phase.program[0].dtype)) {
    phase.program.push_back({code::Apply{ScalarOp::cast, {phase.value++}}, plan.buffers[to.buffer].dtype});
  }
  const Instruction read{code::Read{0, {result.begin(), result.end()}}, plan.buffers[to.buffer].dtype};
  return {{row}, {phase}, {result, {}, {read}, to.buffer, {{flatten(out, to.sizes), 0}}}};
}

void transform(OneStep& step, bool fuse, FftKind kind, const Axes& axes, const Operand& from, const Operand& to) {
  if (fuse) return step.run(fused(kind, axes, from, to, step.plan));
  step.run(LibraryFft{kind, axes, from, to});
}

const std::vector<std::pair<Sizes, Axes>> cases = {
    {{1, 1}, {1}},          {{1001, 4}, {1}},    {{5, 131}, {1}},          {{3, 1024}, {1}},
    {{3, 6, 10}, {1, 2}},   {{2, 7, 1}, {1, 2}}, {{2, 40, 512}, {1, 2}},   {{7, 33, 50}, {1}},
    {{2, 5, 3, 8}, {1, 3}}, {{9, 16, 2}, {1}},   {{2, 3, 4, 5}, {1, 2, 3}}};

TEST_CASE_TEMPLATE("complex transforms match a direct DFT", T, float, double) {
  const DType dtype = floating_type(true, sizeof(T) == 8);
  for (const auto& [sizes, axes] : cases) {
    auto data = noise<std::complex<T>>(element_count(sizes));
    const std::vector<Exact> expected = direct_dft(data, sizes, axes);
    for (const bool fuse : {false, true}) {
      std::vector<std::complex<T>> result(data.size());
      OneStep step;
      const Operand from{step.add(dtype, data), sizes};
      transform(step, fuse, FftKind::forward, axes, from, {step.add(dtype, result), sizes});
      CHECK(relative_error(result, expected) < 5 * std::numeric_limits<T>::epsilon());
    }
  }
}

TEST_CASE_TEMPLATE("powers of two match a direct DFT both ways, in rows and in columns", T, float, double) {
  const DType dtype = floating_type(true, sizeof(T) == 8);
  std::vector<std::pair<Sizes, Axes>> powers{
      {{2, 8, 16, 64}, {1, 2, 3}}, {{2, 16, 3, 128}, {1, 3}}, {{1, 512, 64}, {1, 2}}};
  for (std::int64_t n = 2; n <= 4096; n *= 2) {
    powers.push_back({{n < 512 ? 19 : 1, n}, {1}});
    if (n <= 1024) powers.push_back({{2, n, n < 256 ? 24 : 8}, {1}});
  }
  for (const auto& [sizes, axes] : powers) {
    const std::string shape = to_string(shape_of(sizes));
    CAPTURE(shape);
    auto data = noise<std::complex<T>>(element_count(sizes));
    std::vector<Exact> expected = direct_dft(data, sizes, axes);
    for (const FftKind kind : {FftKind::forward, FftKind::inverse}) {
      std::vector<std::complex<T>> result(data.size());
      OneStep step;
      const Operand from{step.add(dtype, data), sizes};
      transform(step, true, kind, axes, from, {step.add(dtype, result), sizes});
      CHECK(relative_error(result, expected) < 5 * std::numeric_limits<T>::epsilon());
      // The inverse of the conjugate is the conjugate of the forward transform.
      for (auto& value : data) value = std::conj(value);
      for (Exact& value : expected) value = std::conj(value);
    }
  }
}

TEST_CASE_TEMPLATE("a complex transform of real values matches a direct DFT", T, float, double) {
  std::vector<std::pair<Sizes, Axes>> shapes{{{2, 16, 128}, {1, 2}}, {{2, 16, 128}, {2, 1}}, {{2, 3, 256}, {1, 2}},
                                             {{2, 3, 256}, {2}},     {{2, 128, 8}, {1}},     {{3, 128, 1}, {1}}};
  for (std::int64_t n = 32; n <= 2048; n *= 2) shapes.push_back({{n < 512 ? 19 : 1, n}, {1}});
  for (const auto& [sizes, axes] : shapes) {
    const std::string shape = to_string(shape_of(sizes));
    CAPTURE(shape);
    auto data = noise<float>(element_count(sizes));
    std::vector<std::complex<T>> result(data.size());
    OneStep step;
    const Operand from{step.add(DType::float32, data), sizes};
    const Operand to{step.add(floating_type(true, sizeof(T) == 8), result), sizes};
    transform(step, true, FftKind::forward, axes, from, to);
    CHECK(relative_error(result, direct_dft(data, sizes, axes)) < 5 * std::numeric_limits<T>::epsilon());
  }
}

TEST_CASE_TEMPLATE("real rows whose length is a power of two match a direct DFT both ways", T, float, double) {
  const DType dtype = floating_type(true, sizeof(T) == 8);
  for (std::int64_t n = 32; n <= 2048; n *= 2) {
    CAPTURE(n);
    const Sizes sizes{n < 512 ? 19 : 1, 3, n};
    auto data = noise<T>(element_count(sizes));
    std::vector<Exact> expected = direct_dft(data, sizes, {2});
    std::erase_if(expected, [&](const Exact& bin) { return (&bin - expected.data()) % n > n / 2; });
    std::vector<std::complex<T>> bins(expected.size());
    std::vector<T> back(data.size());
    OneStep step;
    const Operand middle{step.add(dtype, bins), {sizes[0], 3, n / 2 + 1}};
    transform(step, true, FftKind::real_forward, {2}, {step.add(real_type(dtype), data), sizes}, middle);
    CHECK(relative_error(bins, expected) < 5 * std::numeric_limits<T>::epsilon());
    transform(step, true, FftKind::real_inverse, {2}, middle, {step.add(real_type(dtype), back), sizes});
    for (T& value : back) value /= static_cast<T>(n);
    CHECK(relative_error(back, data) < 5 * std::numeric_limits<T>::epsilon());
  }
}

TEST_CASE("a real transform and its inverse give back the input") {
  for (const auto& [sizes, axes] : cases) {
    for (const bool fuse : {false, true}) {
      if (!fuse && axes.back() != std::ssize(sizes) - 1) continue;
      Sizes half = sizes;
      half[axes.back()] = half[axes.back()] / 2 + 1;
      auto data = noise<float>(element_count(sizes));
      std::vector<Complex> spectrum(element_count(half));
      std::vector<float> result(data.size());
      OneStep step;
      const Operand signal{step.add(DType::float32, data), sizes};
      const Operand middle{step.add(DType::complex64, spectrum), half};
      transform(step, fuse, FftKind::real_forward, axes, signal, middle);
      CHECK(std::abs(Exact(spectrum[0]) - direct_dft(data, sizes, axes)[0]) < 1e-4);
      transform(step, fuse, FftKind::real_inverse, axes, middle, {step.add(DType::float32, result), sizes});
      for (const int axis : axes) {
        for (float& value : result) value /= static_cast<float>(sizes[axis]);
      }
      CHECK(relative_error(result, data) < 1e-6);
    }
  }
}

TEST_CASE("a real inverse ignores the imaginary parts of DC and Nyquist") {
  for (const std::int64_t n : {1, 2, 6, 7, 64, 131, 262, 1000, 8192, 65536}) {
    std::vector<Complex> spectrum(n / 2 + 1);
    if (n % 2 == 0) spectrum.back() = {0, 50};
    spectrum[0] = {1, 100};
    std::vector<float> result(n);
    OneStep step;
    const Operand from{step.add(DType::complex64, spectrum), {n / 2 + 1}};
    step.run(LibraryFft{FftKind::real_inverse, {0}, from, {step.add(DType::float32, result), {n}}});
    CHECK(relative_error(result, std::vector<float>(n, 1)) < 1e-6);
  }
}

TEST_CASE("twiddles are exact to rounding, even where row times column overflows") {
  const std::int64_t n = 1000003;
  const std::int64_t large = std::int64_t{1} << 40;
  const Variable row{0, 37};
  const Variable column{1, 100};
  std::vector<std::complex<double>> result(3700);
  OneStep step;
  const Instruction twiddle{code::Twiddle{Index(row) * large, Index(column) * large, n}, DType::complex128};
  step.run(Kernel{
      {row, column}, {}, {{}, {}, {twiddle}, step.add(DType::complex128, result), {{flatten({row, column}), 0}}}});
  std::vector<Exact> expected;
  for (std::int64_t i = 0; i < 3700; ++i) expected.push_back(root((i / 100 * large % n) * (i % 100 * large % n), n));
  CHECK(relative_error(result, expected) < 3e-16);
}

TEST_CASE("only a measured plan leaves wisdom in the cache") {
  std::string folder = std::filesystem::temp_directory_path() / "wavefuse-wisdom-XXXXXX";
  setenv("WAVEFUSE_CACHE_DIR", mkdtemp(folder.data()), 1);
  for (const bool measure : {false, true}) {
    auto data = noise<Complex>(90);
    const std::vector<Exact> expected = direct_dft(data, {90}, {0});
    OneStep step;
    const Operand both{step.add(DType::complex64, data), {90}};
    step.run(LibraryFft{FftKind::forward, {0}, both, both}, 1, {.measure = measure});
    CHECK(relative_error(data, expected) < 1e-6);
    CHECK(std::filesystem::exists(folder + "/wisdom") == measure);
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace wavefuse::core::test
