// SigMF datatypes, such as ci16_le, which also describe files with no header.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <string>
#include <utility>

#include "common/plugin.hpp"

namespace wavefuse::plugins {

inline std::string lower_case(std::string words) {
  std::transform(words.begin(), words.end(), words.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return words;
}

// In lower case, with the dot.
inline std::string extension_of(const std::string& path) {
  const std::size_t dot = path.find_last_of("./");
  return dot == std::string::npos || path[dot] == '/' ? "" : lower_case(path.substr(dot));
}

// Audio and IQ integers stand for -1 to 1.
inline void scale_to_unit(Layout& layout) {
  if (!is_integer(layout.dtype)) return;
  const double half_range = std::ldexp(1.0, static_cast<int>(8 * size_of(layout.dtype) - 1));
  layout.scale = 1 / half_range;
  layout.offset = layout.dtype >= DType::uint8 ? half_range : 0;
}

struct Datatype {
  bool complex = false;
  DType part = DType::float32;
  bool big_endian = false;

  static constexpr std::array parts{DType::float32, DType::float64, DType::int8,   DType::int16,
                                    DType::int32,   DType::uint8,   DType::uint16, DType::uint32};

  // The byte order may be left out, and is then little-endian.
  static optional<Datatype> find(const std::string& name) {
    std::string wanted = lower_case(name);
    if (wanted.starts_with("cs") || wanted.starts_with("rs")) wanted[1] = 'i';  // as in the extension .cs16
    for (const DType part : parts) {
      for (const bool complex : {false, true}) {
        const std::string stem = Datatype{complex, part}.stem();
        if (wanted == stem || wanted == stem + "_le") return Datatype{complex, part};
        if (wanted == stem + "_be") return Datatype{complex, part, size_of(part) > 1};
      }
    }
    return {};
  }

  static Datatype named(const std::string& name) {
    const optional<Datatype> found = find(name);
    if (found) return *found;
    fail(text("'", name.substr(0, 40), "' is not a sample format"),
         "write c or r; then f32, f64, i8, i16, i32, u8, u16 or u32; then _le or _be, as in ci16_le or cu8", "format");
  }

  // The one that holds a layout's elements as they are.
  static Datatype holding(const Layout& layout) {
    const bool listed = std::count(parts.begin(), parts.end(), layout.dtype) != 0;
    return {is_complex(layout.dtype) || layout.pairs, listed ? layout.dtype : real_type(layout.dtype)};
  }

  std::string stem() const {
    return text(complex ? 'c' : 'r', !is_integer(part) ? 'f' : part >= DType::uint8 ? 'u' : 'i', 8 * size_of(part));
  }
  std::string name() const { return stem() + (size_of(part) == 1 ? "" : big_endian ? "_be" : "_le"); }

  void describe(Layout& layout) const {
    layout.pairs = complex && is_integer(part);
    layout.dtype = complex && !layout.pairs ? complex_type(part) : part;
    scale_to_unit(layout);
  }

  // For writing. Values that are already integers of this type are stored as they are.
  void encode(const File& file, Layout& layout) const {
    if (is_complex(layout.dtype) && !complex) {
      fail(text("'", file.name(), "' is complex, but the format ", name(), " is real"),
           "use a format that starts with c, or take the real part or the magnitude", "format");
    }
    if (complex || layout.dtype != part) describe(layout);
  }
};

// Samples a second along the last axis, if it is a time axis with a known rate.
inline optional<double> rate_of(const Layout& layout) {
  if (layout.axes.empty()) return {};
  const Axis& time = layout.axes.back();
  if (time.stated == 0 || time.frequency != 0 || std::string(time.unit) != "s") return {};
  // 1 / (1 / rate) can miss a whole number by a few bits.
  const double rate = 1 / std::abs(time.step);
  return std::abs(rate - std::round(rate)) <= 1e-12 * rate ? std::round(rate) : rate;
}

// Time is the last axis, and channels are interleaved.
inline void set_channels(Layout& layout, int64_t channels, int64_t samples) {
  layout.shape = channels == 1 ? Sizes{samples} : Sizes{channels, samples};
  layout.order = channels == 1 ? Axes{0} : Axes{1, 0};
  layout.axes.resize(layout.shape.size());
}

// For a format that holds only a recording.
inline void interleave_channels(const File& file, Layout& layout, int64_t most_channels) {
  const bool fits =
      layout.rank() == 1 || (layout.rank() == 2 && layout.shape[0] >= 1 && layout.shape[0] <= most_channels);
  if (!fits) {
    fail(text("'", file.path(), "' holds (samples) or (channels, samples), with up to ", most_channels,
              " channels, and '", file.name(), "' does not fit that"),
         "transpose or reshape it so that time is the last axis, or write a .npy file");
  }
  layout.order = layout.rank() == 1 ? Axes{0} : Axes{1, 0};
}

}  // namespace wavefuse::plugins
