#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/png/canvas.hpp"
#include "formats/png/labels.hpp"

namespace wavefuse::plugins {

// Draws the thinned array as colours, beside a colour bar.
class HeatMap {
 public:
  static constexpr int64_t most_cells = 2048;

  static std::string draw(const Thinned& data, const Labels& labels) { return HeatMap(data).figure(labels); }

 private:
  // Time runs to the right. Otherwise rows run down, as in an image, unless they are frequencies.
  explicit HeatMap(const Thinned& data)
      : data_(data),
        turned_(data.rows.axis.frequency == 0 && data.columns.axis.frequency != 0 &&
                (is_time(data.rows.axis) || data.rows.axis.step != 1)),
        across_(turned_ ? data.rows : data.columns),
        up_(turned_ ? data.columns : data.rows),
        downward_(up_.axis.frequency == 0) {}

  // Axes of one kind keep their proportions, within reason.
  Box proportions() const {
    const double aspect = std::abs(across_.axis.step * static_cast<double>(across_.length) /
                                   (up_.axis.step * static_cast<double>(up_.length)));
    const bool alike = across_.axis.frequency == up_.axis.frequency &&
                       std::string(across_.axis.unit) == up_.axis.unit && !is_time(up_.axis);
    if (!alike || !(aspect > 0.33 && aspect < 3)) return {0, Canvas::top_margin, 620, 380};
    const double height = std::min(500.0, 660 / aspect);
    return {0, Canvas::top_margin, 2 * std::round(height * aspect / 2), 2 * std::round(height / 2)};
  }

  // One cell for each pixel, from the top left. A pixel that covers several keeps their extremes.
  std::vector<Extremes> sampled(int width, int height) const {
    const auto covered = [](const Thinning& line, int64_t pixel, int64_t pixels) {
      const int64_t first = pixel * line.length / pixels / line.stride;
      return std::pair(
          first,
          std::max(first + 1, pixel + 1 == pixels ? line.cells() : (pixel + 1) * line.length / pixels / line.stride));
    };
    std::vector<Extremes> image(static_cast<std::size_t>(width) * height);
    for (int64_t i = 0; i < std::ssize(image) && !data_.cells().empty(); ++i) {
      const auto xs = covered(across_, i % width, width);
      const auto ys = covered(up_, downward_ ? i / width : height - 1 - i / width, height);
      for (int64_t x = xs.first; x < xs.second; ++x) {
        for (int64_t y = ys.first; y < ys.second; ++y) image[i].add(turned_ ? data_.at(x, y) : data_.at(y, x));
      }
    }
    return image;
  }

  // The deep nulls of a level in dB would take most of the colours, so its lowest fiftieth shares the darkest.
  static Scale colour_scale(const std::vector<double>& shown, const Labels& labels) {
    std::vector<double> finite;
    std::copy_if(shown.begin(), shown.end(), std::back_inserter(finite),
                 [](double value) { return std::isfinite(value); });
    if (finite.empty()) return {0, 1, labels.value, labels.unit};
    const double high = *std::max_element(finite.begin(), finite.end());
    const auto low = finite.begin() + (labels.unit == "dB" ? std::ssize(finite) / 50 : 0);
    std::nth_element(finite.begin(), low, finite.end());
    return {*low, high, labels.value, labels.unit};
  }

  // From dark blue through green to yellow, growing steadily lighter. NaN is pink.
  static std::uint32_t colour_at(double fraction) {
    static constexpr std::array<Colour, 7> stops{
        {{22, 12, 62}, {52, 52, 132}, {40, 100, 156}, {30, 144, 146}, {66, 184, 112}, {164, 214, 62}, {252, 238, 96}}};
    if (std::isnan(fraction)) return 0xff66d9;
    const double position = std::clamp(fraction, 0.0, 1.0) * (stops.size() - 1);
    const auto below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
    std::uint32_t packed = 0;
    for (int part = 0; part < 3; ++part) {
      packed = packed << 8 | std::lround(std::lerp(stops.at(below).at(part), stops.at(below + 1).at(part),
                                                   position - static_cast<double>(below)));
    }
    return packed;
  }

  // `fraction` takes a pixel's position in C order.
  template <class Fraction>
  static void paint(const Canvas& canvas, const Box& box, const Fraction& fraction) {
    const int width = Canvas::pixels(box.width);
    const int height = Canvas::pixels(box.height);
    std::vector<std::uint32_t> pixels(static_cast<std::size_t>(width) * height);
    for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = colour_at(fraction(i));
    const Surface image(cairo_image_surface_create_for_data(reinterpret_cast<unsigned char*>(pixels.data()),
                                                            CAIRO_FORMAT_RGB24, width, height, 4 * width),
                        cairo_surface_destroy);
    cairo_save(canvas.pen());
    cairo_identity_matrix(canvas.pen());
    cairo_set_source_surface(canvas.pen(), image.get(), Canvas::pixels(box.left), Canvas::pixels(box.top));
    cairo_paint(canvas.pen());
    cairo_restore(canvas.pen());
    canvas.outline(box);
  }

  // A pixel shows its largest value, or for signed data the one furthest from 0.
  std::vector<double> shown_values(const Box& box, const Labels& labels) const {
    const Extremes all = data_.overall();
    const bool is_signed = labels.unit != "dB" && all.low < 0 && all.high > 0;
    std::vector<double> shown;
    for (const Extremes& cell : sampled(Canvas::pixels(box.width), Canvas::pixels(box.height))) {
      shown.push_back(cell.undefined ? std::nan("") : is_signed && -cell.low > cell.high ? cell.low : cell.high);
    }
    return shown;
  }

  std::string figure(const Labels& labels) const {
    Box box = proportions();
    const std::vector<double> shown = shown_values(box, labels);
    const Scale colours = colour_scale(shown, labels);
    const double last_row = static_cast<double>(up_.length) - 0.5;
    const Scale across =
        scale_of(across_, -0.5, static_cast<double>(across_.length) - 0.5, turned_ ? "Sample" : "Column");
    const Scale up = scale_of(up_, downward_ ? last_row : -0.5, downward_ ? -0.5 : last_row, "Row");
    box.left = Canvas::margin_for(up, box.height);
    const Box bar{box.right() + 20, box.top, 16, box.height};

    const Canvas canvas(bar.right() + Canvas::margin_for(colours, bar.height), box.bottom() + Canvas::bottom_margin);
    paint(canvas, box, [&](std::size_t pixel) { return colours.fraction(shown[pixel]); });
    paint(canvas, bar, [&](std::size_t pixel) {
      const std::size_t row = pixel / Canvas::pixels(bar.width);
      return 1 - static_cast<double>(row) / Canvas::pixels(bar.height);
    });
    canvas.scale_below(box, across, false);
    canvas.scale_beside(box, up, -1, false);
    canvas.scale_beside(bar, colours, 1, false);
    canvas.title(box, labels.title);
    return canvas.png();
  }

  const Thinned& data_;
  bool turned_;
  const Thinning& across_;
  const Thinning& up_;
  bool downward_;
};

}  // namespace wavefuse::plugins
