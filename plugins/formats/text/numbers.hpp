// Numbers as people write them: 1.5, 1,5, 1,234.5, 1 234,5, 1e3, 1D3, nan, 1+2i and (1+2j).
#pragma once

#include <algorithm>
#include <charconv>
#include <complex>
#include <limits>
#include <string>
#include <string_view>

#include "formats/text/cells.hpp"

namespace wavefuse::plugins {

// Removes the marks between groups of three digits, and gives false if they are not that.
inline bool remove_grouping(std::string& number, char decimal) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  const std::size_t end = std::min(number.find(decimal), number.size());
  const std::size_t mark = number.find_first_of(".,' ");
  if (mark >= end) return true;
  if (mark == first || mark > first + 3 || number[first] == '0' || (end - mark) % 4 != 0) return false;
  std::string plain = number.substr(0, first);
  for (std::size_t i = first; i < end; ++i) {
    const bool is_mark = i >= mark && (i - mark) % 4 == 0;
    if (is_mark ? number[i] != number[mark] : !is_digit(number[i])) return false;
    if (!is_mark) plain += number[i];
  }
  number = plain + number.substr(end);
  return true;
}

inline optional<double> parse_plain(std::string_view number) {
  double value = 0;
  const auto parsed = std::from_chars(number.data(), number.data() + number.size(), value);
  if (number.empty() || parsed.ptr != number.data() + number.size()) return {};
  if (parsed.ec != std::errc::result_out_of_range) return value;
  // Too large or too small. The place of the first digit and the exponent say which.
  const std::string_view digits = number.substr(0, number.find_first_of("eE"));
  const auto place = static_cast<double>(std::min(digits.find('.'), digits.size())) -
                     static_cast<double>(digits.find_first_of("123456789"));
  const double exponent =
      digits.size() < number.size() ? std::strtod(std::string(number.substr(digits.size() + 1)).c_str(), nullptr) : 0;
  return (number[0] == '-' ? -1 : 1) * (place + exponent < 0 ? 0 : std::numeric_limits<double>::infinity());
}

inline optional<double> parse_real(std::string_view cell, char decimal) {
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  if (decimal == '.') {
    if (const optional<double> value = parse_plain(cell)) return value;
  }
  std::string number(cell);
  if (!remove_grouping(number, decimal) || (decimal == ',' && number.find('.') != std::string::npos)) return {};
  std::replace(number.begin(), number.end(), decimal, '.');
  // Fortran's exponent has a sign, which tells it from a label such as 3D1.
  if (const std::size_t at = number.find_first_of("Dd");
      at != std::string::npos && number.find_first_of("+-", at) == at + 1)
    number[at] = 'e';
  return parse_plain(number);
}

inline optional<std::complex<double>> parse_number(std::string_view cell, char decimal) {
  if (const optional<double> value = parse_real(cell, decimal)) return *value;
  if (cell.starts_with('(') && cell.ends_with(')')) cell = trimmed(cell.substr(1, cell.size() - 2));
  if (cell.size() < 2 || std::string_view("ijIJ").find(cell.back()) == std::string_view::npos) return {};
  cell = trimmed(cell.substr(0, cell.size() - 1), " *");
  if (const optional<double> imaginary = parse_real(cell, decimal)) return std::complex<double>(0, *imaginary);
  // The sign between the parts is the first that follows neither the start nor an exponent's letter.
  std::size_t sign = cell.find_first_of("+-", 1);
  if (sign != std::string_view::npos && (cell[sign - 1] == 'e' || cell[sign - 1] == 'E'))
    sign = cell.find_first_of("+-", sign + 1);
  if (sign == std::string_view::npos) return {};
  const std::string_view size = trimmed(cell.substr(sign + 1));
  const optional<double> real_part = parse_real(trimmed(cell.substr(0, sign)), decimal);
  const optional<double> imaginary = size.empty() ? 1 : parse_real(size, decimal);
  if (!real_part || !imaginary) return {};
  return std::complex(*real_part, cell[sign] == '-' ? -*imaginary : *imaginary);
}

inline bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }

// What stands for a value that is not there.
inline bool is_missing(std::string_view cell) {
  static constexpr std::array marks{"", "-", "--", "?", "NA", "N/A", "n/a", "na", "null", "NULL", "None"};
  return std::count(marks.begin(), marks.end(), cell) != 0 || (cell.starts_with('#') && cell.size() > 3);
}

}  // namespace wavefuse::plugins
