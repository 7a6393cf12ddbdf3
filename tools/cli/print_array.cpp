#include "print_array.hpp"

#include <fmt/core.h>

#include <cstring>

namespace wavefuse::cli {
namespace {

constexpr std::size_t most_printed = 1000;
constexpr std::int64_t corner = 3;
constexpr std::size_t line_width = 100;

bool has_doubles(const OutputReport& output) {
  return output.type.dtype == DType::float64 || output.type.dtype == DType::complex128;
}

template <class Part>
Json part_at(const std::byte* place) {
  Part part{};
  std::memcpy(&part, place, sizeof part);
  return part;
}

// A dtype's name tells how to read it. The result is a number, or [real, imaginary].
Json value_at(const OutputReport& output, std::int64_t flat) {
  const std::string_view name = name_of(output.type.dtype);
  const std::size_t size = size_of(output.type.dtype);
  const std::byte* const place = output.values->data() + flat * size;
  const auto floating = has_doubles(output) ? part_at<double> : part_at<float>;
  if (name.starts_with("complex")) return Json::array({floating(place), floating(place + size / 2)});
  if (name.starts_with("float")) return floating(place);
  std::int64_t whole = name.starts_with("int") && place[size - 1] >= std::byte{0x80} ? -1 : 0;
  std::memcpy(&whole, place, size);
  return whole;
}

std::string value_text(const OutputReport& output, std::int64_t flat) {
  const Json value = value_at(output, flat);
  if (value.is_number_integer()) return value.dump();
  const int digits = has_doubles(output) ? 15 : 6;
  if (!value.is_array()) return fmt::format("{:.{}g}", value.get<double>(), digits);
  return fmt::format("{:.{}g}{:+.{}g}j", value[0].get<double>(), digits, value[1].get<double>(), digits);
}

void append_text(std::string& text, const OutputReport& output, std::size_t axis, std::int64_t flat) {
  const std::vector<std::int64_t>& sizes = output.type.shape;
  if (axis == sizes.size()) {
    text += value_text(output, flat);
    return;
  }
  const bool elide = output.values->size() / size_of(output.type.dtype) > most_printed && sizes[axis] > 2 * corner;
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

Json nested_json(const OutputReport& output, std::size_t axis, std::int64_t flat) {
  if (axis == output.type.shape.size()) {
    const Json value = value_at(output, flat);
    if (value.is_array()) return Json::array({part_json(value[0]), part_json(value[1])});
    return value.is_number_integer() ? value : part_json(value);
  }
  Json list = Json::array();
  const std::int64_t length = output.type.shape[axis];
  for (std::int64_t i = 0; i < length; ++i) list.push_back(nested_json(output, axis + 1, flat * length + i));
  return list;
}

}  // namespace

std::string values_text(const OutputReport& output) {
  if (output.values->empty()) return "[]";
  std::string text;
  append_text(text, output, 0, 0);
  return text;
}

Json values_json(const OutputReport& output) {
  return output.values->empty() ? Json::array() : nested_json(output, 0, 0);
}

}  // namespace wavefuse::cli
