// The layout of a recording: its datatype, such as ci16_le, its rate and its channels.
#pragma once

#include <algorithm>
#include <cctype>
#include <cmath>
#include <string>
#include <utility>

#include "encoding/datatype.hpp"
#include "plugin.hpp"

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

// Null for a type that no datatype has.
inline const encoding::Element* element_of(DType part) {
  const auto* const found = std::find_if(encoding::elements.begin(), encoding::elements.end(),
                                         [&](const encoding::Element& each) { return DType{each.dtype} == part; });
  return found == encoding::elements.end() ? nullptr : found;
}

struct Datatype {
  bool complex = false;
  DType part = DType::float32;
  bool big_endian = false;

  static optional<Datatype> find(const std::string& name) {
    const auto type = encoding::parse_datatype(name);
    return type ? optional(Datatype{type->complex, DType{type->element.dtype}, type->big_endian}) : std::nullopt;
  }

  static Datatype named(const std::string& name) {
    const optional<Datatype> found = find(name);
    if (found) return *found;
    fail(text("'", name.substr(0, 40), "' is not a sample format"), encoding::datatype_hint, "format");
  }

  // The one that holds a layout's elements as they are.
  static Datatype holding(const Layout& layout) {
    return {is_complex(layout.dtype) || layout.pairs,
            element_of(layout.dtype) != nullptr ? layout.dtype : real_type(layout.dtype)};
  }

  std::string name() const {
    return text(complex ? 'c' : 'r', element_of(part)->name, size_of(part) == 1 ? "" : big_endian ? "_be" : "_le");
  }

  void describe(Layout& layout) const {
    layout.pairs = complex && is_integer(part);
    layout.dtype = complex && !layout.pairs ? complex_type(part) : part;
    layout.scale = element_of(part)->scale();
    layout.offset = element_of(part)->offset();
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
