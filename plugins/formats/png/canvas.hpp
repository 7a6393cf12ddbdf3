// A figure's frame: its title, ticks and labels. Lengths are in points, which are 1.5 pixels.
#pragma once

#include <cairo.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "formats/png/font.hpp"
#include "formats/png/scale.hpp"

namespace wavefuse::plugins {

using Colour = std::array<double, 3>;
using Surface = std::unique_ptr<cairo_surface_t, void (*)(cairo_surface_t*)>;

struct Box {
  double left;
  double top;
  double width;
  double height;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
  double x(double fraction) const { return left + fraction * width; }
  double y(double fraction) const { return bottom() - fraction * height; }
};

class Canvas {
 public:
  static constexpr double pixels_per_point = 1.5;
  static constexpr double top_margin = 44;
  static constexpr double bottom_margin = 56;
  static constexpr Colour ink{0.15, 0.15, 0.15};

  Canvas(double width, double height)
      : surface_(cairo_image_surface_create(CAIRO_FORMAT_RGB24, pixels(width), pixels(height)), cairo_surface_destroy),
        pen_(cairo_create(surface_.get()), cairo_destroy) {
    set({1, 1, 1});
    cairo_paint(pen());
    cairo_scale(pen(), pixels_per_point, pixels_per_point);
    cairo_font_options_t* const options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(pen(), options);
    cairo_font_options_destroy(options);
    choose_font(pen());
  }

  static int pixels(double points) { return static_cast<int>(std::lround(points * pixels_per_point)); }
  cairo_t* pen() const { return pen_.get(); }
  void set(const Colour& colour) const { cairo_set_source_rgb(pen(), colour[0], colour[1], colour[2]); }

  // The room beside a box for a vertical scale's ticks and label. It is a whole number of pixels.
  static double margin_for(const Scale& scale, double height) {
    const Canvas trial(1, 1);
    double widest = 0;
    for (const Tick& tick : scale.ticks(vertical_ticks(height)))
      widest = std::max(widest, trial.width_of(tick.label, tick_size));
    return 2 * std::ceil((widest + 44) / 2);
  }

  double width_of(const std::string& words, double size) const {
    cairo_text_extents_t extents;
    cairo_set_font_size(pen(), size);
    cairo_text_extents(pen(), words.c_str(), &extents);
    return extents.x_advance;
  }

  // `anchor` is 0 for the text's start at x, and 1 for its end. It is centred on y.
  void write(const std::string& words, double x, double y, double anchor, double size, bool upward = false) const {
    cairo_save(pen());
    set(ink);
    cairo_translate(pen(), x, y);
    if (upward) cairo_rotate(pen(), -pi / 2);
    cairo_move_to(pen(), -anchor * width_of(words, size), 0.36 * size);
    cairo_show_text(pen(), words.c_str());
    cairo_restore(pen());
    cairo_new_path(pen());
  }

  // One pixel wide, and on whole pixels, so that it is sharp.
  void rule(double x0, double y0, double x1, double y1, const Colour& colour = ink) const {
    const auto snapped = [](double at) { return (std::floor(at * pixels_per_point) + 0.5) / pixels_per_point; };
    set(colour);
    cairo_set_line_width(pen(), 1 / pixels_per_point);
    cairo_set_line_cap(pen(), CAIRO_LINE_CAP_SQUARE);
    cairo_move_to(pen(), snapped(x0), snapped(y0));
    cairo_line_to(pen(), snapped(x1), snapped(y1));
    cairo_stroke(pen());
  }

  void outline(const Box& box) const {
    for (const double y : {box.top, box.bottom()}) rule(box.left, y, box.right(), y);
    for (const double x : {box.left, box.right()}) rule(x, box.top, x, box.bottom());
  }

  void title(const Box& box, const std::string& words) const {
    write(words, box.x(0.5), box.top - 20, 0.5, std::min(16.0, 16 * (box.width + 100) / width_of(words, 16)));
  }

  void scale_below(const Box& box, const Scale& scale, bool grid) const {
    const std::vector<Tick> fine = scale.ticks(10);
    const double each =
        fine.empty() ? 0 : std::max(width_of(fine.front().label, tick_size), width_of(fine.back().label, tick_size));
    for (const Tick& tick : scale.ticks(std::clamp(static_cast<int>(box.width / (each + 20)), 2, 10))) {
      const double x = box.x(scale.fraction(tick.value));
      if (grid) rule(x, box.top, x, box.bottom(), faint);
      rule(x, box.bottom(), x, box.bottom() + 4);
      write(tick.label, x, box.bottom() + 15, 0.5, tick_size);
    }
    write(scale.label(), box.x(0.5), box.bottom() + 38, 0.5, label_size);
  }

  // `side` is -1 for the left and 1 for the right.
  void scale_beside(const Box& box, const Scale& scale, int side, bool grid) const {
    const double edge = side < 0 ? box.left : box.right();
    for (const Tick& tick : scale.ticks(vertical_ticks(box.height))) {
      const double y = box.y(scale.fraction(tick.value));
      if (grid) rule(box.left, y, box.right(), y, faint);
      rule(edge, y, edge + 4 * side, y);
      write(tick.label, edge + 8 * side, y, side < 0 ? 1 : 0, tick_size);
    }
    write(scale.label(), edge + side * (margin_for(scale, box.height) - 20), box.y(0.5), 0.5, label_size, true);
  }

  std::string png() const {
    std::string bytes;
    const auto add = [](void* to, const unsigned char* data, unsigned length) {
      static_cast<std::string*>(to)->append(reinterpret_cast<const char*>(data), length);
      return CAIRO_STATUS_SUCCESS;
    };
    cairo_status_t status = cairo_status(pen());
    if (status == CAIRO_STATUS_SUCCESS) status = cairo_surface_write_to_png_stream(surface_.get(), add, &bytes);
    if (status != CAIRO_STATUS_SUCCESS) fail(text("cannot draw the plot: ", cairo_status_to_string(status)));
    return bytes;
  }

 private:
  static constexpr double tick_size = 12;
  static constexpr double label_size = 13;
  static constexpr Colour faint{0.89, 0.89, 0.89};

  static int vertical_ticks(double height) { return std::clamp(static_cast<int>(height / 36), 2, 10); }

  Surface surface_;
  std::unique_ptr<cairo_t, void (*)(cairo_t*)> pen_;
};

}  // namespace wavefuse::plugins
