// The filter workload as one would write it with FFTW.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

using Complex = std::complex<float>;

// Random arrays, aligned and on huge pages where the system has them, which both sides then share.
class FilterData {
 public:
  FilterData(std::vector<int> shape, std::int64_t samples);
  void randomize(unsigned seed) const;

  std::vector<int> shape;
  std::int64_t points;
  std::int64_t batch;
  std::span<float> signal;
  std::span<Complex> filter;
  std::span<Complex> result;

 private:
  template <class T>
  std::span<T> allocate(std::int64_t count);
  std::vector<std::shared_ptr<void>> memory_;
};

// Measured plans on the whole batch, with compiled loops between the calls. Planning overwrites the result.
std::function<void()> fftw_chain(const FilterData& data, int threads);

// The result's relative L2 error against the same chain in double precision.
double result_error(const FilterData& data);
