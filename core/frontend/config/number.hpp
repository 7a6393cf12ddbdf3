// Arithmetic on plain numbers, as Python does it.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wavefuse::core {

struct Number {
  std::complex<double> value;
  bool complex = false;
  std::optional<std::int64_t> exact;  // set for integers, which `value` may have rounded

  static Number integer(std::int64_t value) { return {static_cast<double>(value), false, value}; }
  static Number real(double value) { return {value}; }

  // Also gives a whole real number, such as 1e3.
  std::optional<std::int64_t> whole() const;
};

// `op` is a WF_MAP_ constant. Rejects complex arguments where there is no such operation.
Number calculate(int op, const std::vector<Number>& arguments);
std::string to_string(const Number& number);

}  // namespace wavefuse::core
