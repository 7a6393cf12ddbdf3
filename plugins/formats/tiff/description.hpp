// What the first page of a series says of it: ImageJ, OME and tifffile each have their own words for shape and spacing.
#pragma once

#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "formats/tiff/page.hpp"

namespace wavefuse::plugins {

class SeriesDescription {
 public:
  explicit SeriesDescription(const TiffHandle& tiff)
      : words_(tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "")),
        unit_(tiff.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH)),
        across_(tiff.field<float>(TIFFTAG_XRESOLUTION, 0)),
        down_(tiff.field<float>(TIFFTAG_YRESOLUTION, 0)) {}

  bool has_shape() const { return words_.starts_with('{') && !listed("shape").empty(); }

  // The layout that it claims for a series of so many pages.
  Layout layout(const Page& page, int64_t pages) const {
    Layout layout{.shape = page.shape()};
    layout.axes.resize(layout.shape.size());
    const auto rows = layout.axes.begin() + (page.planes > 1 ? 1 : 0);
    rows[0] = pixel_axis(down_, "Y");
    rows[1] = pixel_axis(across_, "X");
    const auto put_before = [&](double length, const Axis& axis) {
      if (!(length > 1)) return;
      layout.shape.insert(layout.shape.begin(), whole(length));
      layout.axes.insert(layout.axes.begin(), axis);
    };
    if (has_shape()) return reshaped(layout);
    if (is_imagej()) {
      const double planes = number("\nchannels=", 1) * number("\nslices=", 1) * number("\nframes=", 1);
      if (page.planes == 1) put_before(number("\nchannels=", 1), {});
      put_before(number("\nslices=", 1), spaced(number("\nspacing=", 0), imagej_unit()));
      put_before(number("\nframes=", 1), spaced(number("\nfinterval=", 0), "s"));
      if (planes == 1) put_before(number("\nimages=", static_cast<double>(pages)), {});
      return layout;
    }
    const double colours = number(" SizeC=\"", 0) / static_cast<double>(page.planes * page.samples);
    if (!is_ome() || colours * number(" SizeZ=\"", 0) * number(" SizeT=\"", 0) != static_cast<double>(pages)) {
      put_before(static_cast<double>(pages), {});
      return layout;
    }
    for (const char letter : after(" DimensionOrder=\"XY", '"')) {
      if (letter == 'C') put_before(colours, {});
      if (letter == 'Z') put_before(number(" SizeZ=\"", 1), ome_axis("Z"));
      if (letter == 'T')
        put_before(number(" SizeT=\"", 1), spaced(number(" TimeIncrement=\"", 0), ome_unit(" TimeIncrement", "s")));
    }
    return layout;
  }

  // In tifffile's form, with the axes beside the shape.
  static std::string of(const Layout& layout) {
    const auto list = [&](const char* key, const auto& item) {
      std::string items;
      for (int axis = 0; axis < layout.rank(); ++axis) items += (axis == 0 ? "" : ", ") + item(axis);
      return text('"', key, "\": [", items, ']');
    };
    const auto step = [&](int axis) {
      const Axis& info = layout.axes[axis];
      std::array<char, 32> digits{};
      std::to_chars(digits.begin(), digits.end() - 1, info.stated != 0 && std::isfinite(info.step) ? info.step : 0);
      return std::string(digits.data());
    };
    const auto unit = [&](int axis) {
      std::string name = plain_unit(layout.axes[axis].unit);
      std::erase_if(name, [](char letter) { return letter < ' ' || std::strchr("\"\\,[]", letter) != nullptr; });
      return text('"', name, '"');
    };
    return text('{', list("shape", [&](int axis) { return text(layout.shape[axis]); }), ", ", list("steps", step), ", ",
                list("step_units", unit), '}');
  }

  // Writers spell the micrometre in many ways, and a description must be ASCII.
  static std::string plain_unit(std::string_view unit) {
    for (const char* micrometre : {"micron", "microns", "µm", "μm", "\xb5m", "\\u00B5m", "&#181;m", "&#xB5;m"}) {
      if (unit == micrometre) return "um";
    }
    return std::string(unit);
  }

 private:
  bool is_imagej() const { return words_.starts_with("ImageJ="); }
  bool is_ome() const { return words_.find("<OME") != std::string::npos; }

  // Empty if there is no such key.
  std::string_view after(std::string_view key, char end) const {
    const std::size_t at = words_.find(key);
    if (at == std::string::npos) return {};
    const std::string_view rest = std::string_view(words_).substr(at + key.size());
    return rest.substr(0, rest.find(end));
  }
  static double parsed(std::string_view digits, double fallback) {
    std::from_chars(digits.data(), digits.data() + digits.size(), fallback);
    return fallback;
  }
  double number(std::string_view key, double fallback) const { return parsed(after(key, '\n'), fallback); }
  static int64_t whole(double length) { return length >= 0 && length < 1e15 ? static_cast<int64_t>(length) : -1; }

  std::vector<std::string_view> listed(const char* key) const {
    std::vector<std::string_view> items;
    for (std::string_view rest = after(text('"', key, "\": ["), ']'); !rest.empty();) {
      const std::string_view item = rest.substr(0, rest.find(','));
      rest.remove_prefix(std::min(item.size() + 1, rest.size()));
      const std::size_t first = item.find_first_not_of(" \"");
      items.push_back(first == std::string::npos ? "" : item.substr(first, item.find_last_not_of(" \"") + 1 - first));
    }
    return items;
  }

  static Axis spaced(double step, std::string_view unit) {
    return step != 0 && std::isfinite(step) ? Axis(step, plain_unit(unit)) : Axis();
  }
  std::string_view imagej_unit() const { return after("\nunit=", '\n'); }
  std::string_view ome_unit(const std::string& key, std::string_view usual) const {
    const std::string_view unit = after(key + "Unit=\"", '"');
    return unit.empty() ? usual : unit;
  }
  Axis ome_axis(const std::string& letter) const {
    return spaced(number(" PhysicalSize" + letter + "=\"", 0), ome_unit(" PhysicalSize" + letter, "um"));
  }
  Axis pixel_axis(double resolution, const char* letter) const {
    if (is_ome() && ome_axis(letter).stated != 0) return ome_axis(letter);
    std::string_view unit = unit_ == RESUNIT_CENTIMETER ? "cm" : unit_ == RESUNIT_INCH ? "in" : "";
    if (is_imagej() && !imagej_unit().empty()) unit = imagej_unit();
    return resolution > 0 && (resolution != 1 || !unit.empty()) ? spaced(1 / resolution, unit) : Axis();
  }

  Layout reshaped(const Layout& page) const {
    Layout layout;
    for (const std::string_view length : listed("shape")) layout.shape.push_back(whole(parsed(length, -1)));
    layout.axes.resize(layout.shape.size());
    if (layout.rank() >= page.rank() && std::equal(page.shape.rbegin(), page.shape.rend(), layout.shape.rbegin()))
      std::copy(page.axes.rbegin(), page.axes.rend(), layout.axes.rbegin());
    const auto steps = listed("steps");
    const auto units = listed("step_units");
    for (std::size_t i = 0; steps.size() == layout.axes.size() && units.size() == steps.size() && i < steps.size(); ++i)
      layout.axes[i] = spaced(parsed(steps[i], 0), units[i]);
    return layout;
  }

  std::string words_;
  int unit_;
  double across_;  // pixels in a unit
  double down_;
};

}  // namespace wavefuse::plugins
