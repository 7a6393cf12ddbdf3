#include "baseline.hpp"

#include <fftw3.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>

#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

namespace {

constexpr std::int64_t piece = 4096;

WIDEST_VECTORS void to_complex(const float* from, float* to, std::int64_t count) {
  for (std::int64_t i = 0; i < count; i++) {
    to[2 * i] = from[i];
    to[2 * i + 1] = 0;
  }
}

WIDEST_VECTORS void multiply(float* data, const float* filter, float scale, std::int64_t count) {
  for (std::int64_t i = 0; i < 2 * count; i += 2) {
    const float re = data[i] * filter[i] - data[i + 1] * filter[i + 1];
    const float im = data[i] * filter[i + 1] + data[i + 1] * filter[i];
    data[i] = re * scale;
    data[i + 1] = im * scale;
  }
}

// Calls work(offset in the batch, offset in the row, count) on all threads.
template <class Work>
void each_piece(const FilterData& data, int threads, const Work& work) {
  const std::int64_t pieces = (data.points + piece - 1) / piece;
#pragma omp parallel for num_threads(threads)
  for (std::int64_t i = 0; i < data.batch * pieces; i++) {
    const std::int64_t start = i % pieces * piece;
    work(i / pieces * data.points + start, start, std::min(piece, data.points - start));
  }
}

}  // namespace

FilterData::FilterData(std::vector<int> shape, std::int64_t samples)
    : shape(std::move(shape)),
      points(std::accumulate(this->shape.begin(), this->shape.end(), std::int64_t{1}, std::multiplies())),
      batch(std::max<std::int64_t>(samples / points, 1)) {
  signal = allocate<float>(batch * points);
  filter = allocate<Complex>(points);
  result = allocate<Complex>(batch * points);
}

template <class T>
std::span<T> FilterData::allocate(std::int64_t count) {
  constexpr std::size_t page = std::size_t{2} << 20;
  const std::size_t bytes = (count * sizeof(T) + page - 1) / page * page;
  void* data = memory_.emplace_back(std::aligned_alloc(page, bytes), std::free).get();
  if (data == nullptr) throw std::bad_alloc();
  madvise(data, bytes, MADV_HUGEPAGE);
  return {static_cast<T*>(data), static_cast<std::size_t>(count)};
}

void FilterData::randomize(unsigned seed) const {
  std::minstd_rand random(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  for (float& value : signal) value = uniform(random);
  for (Complex& value : filter) value = Complex{uniform(random), uniform(random)};
  std::fill(result.begin(), result.end(), NAN);
}

std::function<void()> fftw_chain(const FilterData& data, int threads) {
  auto* both = reinterpret_cast<fftwf_complex*>(data.result.data());
  const auto plan = [&](int sign) {
    const auto points = static_cast<int>(data.points);
    return std::shared_ptr<fftwf_plan_s>(
        fftwf_plan_many_dft(static_cast<int>(data.shape.size()), data.shape.data(), static_cast<int>(data.batch), both,
                            nullptr, 1, points, both, nullptr, 1, points, sign, FFTW_MEASURE),
        fftwf_destroy_plan);
  };
  fftwf_plan_with_nthreads(threads);
  return [&data, threads, forward = plan(FFTW_FORWARD), inverse = plan(FFTW_BACKWARD)] {
    auto* result = reinterpret_cast<float*>(data.result.data());
    const auto* filter = reinterpret_cast<const float*>(data.filter.data());
    const float scale = 1.0F / static_cast<float>(data.points);
    each_piece(data, threads, [&](auto at, auto, auto count) { to_complex(&data.signal[at], result + 2 * at, count); });
    fftwf_execute(forward.get());
    each_piece(data, threads,
               [&](auto at, auto bin, auto count) { multiply(result + 2 * at, filter + 2 * bin, scale, count); });
    fftwf_execute(inverse.get());
  };
}

double result_error(const FilterData& data) {
  std::vector<std::complex<double>> row(data.points);
  auto* both = reinterpret_cast<fftw_complex*>(row.data());
  const auto plan = [&](int sign) {
    return std::shared_ptr<fftw_plan_s>(
        fftw_plan_dft(static_cast<int>(data.shape.size()), data.shape.data(), both, both, sign, FFTW_ESTIMATE),
        fftw_destroy_plan);
  };
  const auto forward = plan(FFTW_FORWARD);
  const auto inverse = plan(FFTW_BACKWARD);
  double error = 0;
  double norm = 0;
  for (std::int64_t first = 0; first < std::ssize(data.signal); first += data.points) {
    std::copy_n(&data.signal[first], data.points, row.begin());
    fftw_execute(forward.get());
    for (std::int64_t i = 0; i < data.points; i++) {
      row[i] *= std::complex<double>(data.filter[i]) / static_cast<double>(data.points);
    }
    fftw_execute(inverse.get());
    for (std::int64_t i = 0; i < data.points; i++) {
      error += std::norm(std::complex<double>(data.result[first + i]) - row[i]);
      norm += std::norm(row[i]);
    }
  }
  return std::sqrt(error / norm);
}
