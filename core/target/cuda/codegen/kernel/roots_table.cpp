#include "target/cuda/codegen/kernel/roots_table.hpp"

#include <complex>
#include <cstring>
#include <numbers>

namespace wavefuse::core {
namespace {

// The layer that joins transforms into one of n points, after the layers below it.
void append_layer(std::int64_t n, std::int64_t done, std::vector<std::complex<double>>& roots) {
  if (n == 1) return;
  std::int64_t factor = 2;
  while (n % factor != 0) factor++;
  append_layer(n / factor, done, roots);
  // A quarter turn gives the other half of a radix-2 layer's roots.
  for (std::int64_t k = 0; k < (n % 4 == 0 ? n / 4 : n / factor); k++) {
    for (std::int64_t power = 1; power < factor; power++) {
      for (std::int64_t column = 0; column < done; column++) {
        const long double turns =
            static_cast<long double>((column + k * done) * power) / static_cast<long double>(n * done);
        roots.emplace_back(std::polar(1.0L, -2 * std::numbers::pi_v<long double> * turns));
      }
    }
  }
}

template <class T>
std::vector<std::byte> as_bytes(const std::vector<std::complex<double>>& roots) {
  const std::vector<std::complex<T>> values(roots.begin(), roots.end());
  std::vector<std::byte> bytes(values.size() * sizeof(values[0]));
  std::memcpy(bytes.data(), values.data(), bytes.size());
  return bytes;
}

}  // namespace

std::vector<std::byte> roots_table(std::int64_t radix, std::int64_t done, DType dtype) {
  std::vector<std::complex<double>> roots;
  append_layer(radix, done, roots);
  return is_double(dtype) ? as_bytes<double>(roots) : as_bytes<float>(roots);
}

}  // namespace wavefuse::core
