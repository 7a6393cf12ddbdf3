// SigMF datatypes, such as ci16_le, which also describe samples with no header. The core and the built-in formats
// share it.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "wavefuse/abi/types.h"

namespace wavefuse::encoding {

// A real sample, or one part of a complex one.
struct Element {
  std::string_view name;
  wf_dtype dtype;
  int bits;

  // Integers stand for -1 to 1: a value is (element - offset) * scale.
  double scale() const { return name[0] == 'f' ? 1 : std::ldexp(1.0, 1 - bits); }
  double offset() const { return name[0] == 'u' ? std::ldexp(1.0, bits - 1) : 0; }
};

inline constexpr std::array<Element, 8> elements{{{"f32", WF_FLOAT32, 32},
                                                  {"f64", WF_FLOAT64, 64},
                                                  {"i8", WF_INT8, 8},
                                                  {"i16", WF_INT16, 16},
                                                  {"i32", WF_INT32, 32},
                                                  {"u8", WF_UINT8, 8},
                                                  {"u16", WF_UINT16, 16},
                                                  {"u32", WF_UINT32, 32}}};

struct SampleType {
  bool complex;
  Element element;
  bool big_endian;
};

// In any letter case. The byte order may be left out, and is then little-endian.
inline std::optional<SampleType> parse_datatype(std::string name) {
  std::transform(name.begin(), name.end(), name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  const bool big_endian = name.ends_with("_be");
  if (big_endian || name.ends_with("_le")) name.resize(name.size() - 3);
  if (!name.starts_with('c') && !name.starts_with('r')) return {};
  if (name[1] == 's') name[1] = 'i';  // as in the extension .cs16
  for (const Element& element : elements) {
    if (name.substr(1) == element.name) return SampleType{name[0] == 'c', element, big_endian && element.bits > 8};
  }
  return {};
}

inline constexpr auto datatype_hint =
    "write c or r; then f32, f64, i8, i16, i32, u8, u16 or u32; then _le or _be, as in ci16_le or cu8";

}  // namespace wavefuse::encoding
