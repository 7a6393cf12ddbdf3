#include "print_array.hpp"

#include <fmt/core.h>

namespace wavefuse::cli {
namespace {

constexpr std::int64_t most_printed = 1000;
constexpr std::int64_t corner = 3;
constexpr std::size_t line_width = 100;

std::string value_text(const core::OutputReport& output, std::int64_t flat) {
  const core::Number number = number_at(output.dtype, output.values->span(), flat);
  if (number.exact) return to_string(number);
  const int digits = is_double(output.dtype) ? 15 : 6;
  const std::string real = fmt::format("{:.{}g}", number.value.real(), digits);
  return number.complex ? fmt::format("{}{:+.{}g}j", real, number.value.imag(), digits) : real;
}

void append_text(std::string& text, const core::OutputReport& output, std::size_t axis, std::int64_t flat) {
  const core::Sizes& sizes = output.sizes;
  if (axis == sizes.size()) {
    text += value_text(output, flat);
    return;
  }
  const bool elide = core::element_count(sizes) > most_printed && sizes[axis] > 2 * corner;
  text += '[';
  for (std::int64_t i = 0; i < sizes[axis]; ++i) {
    const bool wrap = axis + 1 < sizes.size() || text.size() - (text.rfind('\n') + 1) > line_width;
    if (i > 0) text += wrap ? ",\n" + std::string(axis + 1, ' ') : ", ";
    if (elide && i == corner) {
      text += "...";
      i = sizes[axis] - corner - 1;
    } else {
      append_text(text, output, axis + 1, flat * sizes[axis] + i);
    }
  }
  text += ']';
}

Json part_json(double part) {
  return std::isfinite(part) ? Json(part) : Json(std::isnan(part) ? "nan" : part > 0 ? "inf" : "-inf");
}

Json nested_json(const core::OutputReport& output, std::size_t axis, std::int64_t flat) {
  if (axis == output.sizes.size()) {
    const core::Number number = number_at(output.dtype, output.values->span(), flat);
    if (number.exact) return *number.exact;
    const Json real = part_json(number.value.real());
    return number.complex ? Json::array({real, part_json(number.value.imag())}) : real;
  }
  Json list = Json::array();
  const std::int64_t length = output.sizes[axis];
  for (std::int64_t i = 0; i < length; ++i) list.push_back(nested_json(output, axis + 1, flat * length + i));
  return list;
}

}  // namespace

std::string values_text(const core::OutputReport& output) {
  if (output.values->span().empty()) return "[]";
  std::string text;
  append_text(text, output, 0, 0);
  return text;
}

Json values_json(const core::OutputReport& output) {
  return output.values->span().empty() ? Json::array() : nested_json(output, 0, 0);
}

}  // namespace wavefuse::cli
