#pragma once

#include <array>
#include <string>

#include "formats/png/canvas.hpp"
#include "formats/png/labels.hpp"

namespace wavefuse::plugins {

// Draws each column of the thinned array as a line.
class LinePlot {
 public:
  static constexpr std::array<Colour, 8> colours{{{0.10, 0.40, 0.72},
                                                  {0.88, 0.42, 0.08},
                                                  {0.13, 0.58, 0.33},
                                                  {0.78, 0.16, 0.22},
                                                  {0.50, 0.34, 0.70},
                                                  {0.10, 0.64, 0.72},
                                                  {0.58, 0.44, 0.16},
                                                  {0.40, 0.40, 0.40}}};
  static constexpr int64_t most_cells = 4096;

  static std::string draw(const Thinned& data, const Labels& labels) { return LinePlot(data, labels).canvas_.png(); }

 private:
  LinePlot(const Thinned& data, const Labels& labels)
      : data_(data),
        across_(scale_of(data.rows, 0, static_cast<double>(std::max<int64_t>(data.rows.length - 1, 0)), "Index")),
        up_(value_scale(data.overall(), labels)) {
    const int64_t lines = data.columns.length;
    box_.left = Canvas::margin_for(up_, box_.height);
    box_.width = 800 - box_.left - (lines > 1 ? 110 : 30);
    canvas_.scale_below(box_, across_, true);
    canvas_.scale_beside(box_, up_, -1, true);
    mark_undefined();
    for (int64_t line = 0; line < lines; ++line) trace(line);
    for (int64_t line = 0; lines > 1 && line < lines; ++line) add_to_legend(line);
    canvas_.outline(box_);
    canvas_.title(box_, labels.title);
  }

  static Scale value_scale(const Extremes& range, const Labels& labels) {
    if (range.empty()) return {0, 1, labels.value, labels.unit};
    const double room = range.high / 20 - range.low / 20;
    constexpr double limit = std::numeric_limits<double>::max();
    return {std::max(range.low - room, -limit), std::min(range.high + room, limit), labels.value, labels.unit};
  }

  double x_of(int64_t cell) const {
    const int64_t first = cell * data_.rows.stride;
    const int64_t last = std::min(first + data_.rows.stride, data_.rows.length) - 1;
    return box_.x(across_.fraction(data_.rows.coordinate(static_cast<double>(first + last) / 2)));
  }

  void mark_undefined() const {
    for (std::size_t i = 0; i < data_.cells().size(); ++i) {
      const double x = x_of(static_cast<int64_t>(i) / data_.columns.length);
      if (data_.cells()[i].undefined) canvas_.rule(x, box_.top, x, box_.bottom(), {1, 0.6, 0.9});
    }
  }

  void trace(int64_t line) const {
    cairo_t* const pen = canvas_.pen();
    const int64_t count = data_.rows.cells();
    const Colour& colour = colours.at(line);
    // Dense lines would hide one another.
    cairo_set_source_rgba(pen, colour[0], colour[1], colour[2], data_.columns.length > 1 && count > 500 ? 0.7 : 1);
    cairo_set_line_width(pen, count > 500 ? 0.9 : 1.5);
    cairo_set_line_cap(pen, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(pen, CAIRO_LINE_JOIN_BEVEL);
    for (int64_t i = 0; i < count; ++i) {
      const Extremes& cell = data_.at(i, line);
      if (cell.empty()) {
        cairo_new_sub_path(pen);
        continue;
      }
      const bool rising = i == 0 || data_.at(i - 1, line).high <= cell.high;
      for (const double value : {rising ? cell.low : cell.high, rising ? cell.high : cell.low}) {
        cairo_line_to(pen, x_of(i), box_.y(up_.fraction(value)));
      }
    }
    cairo_stroke(pen);
    for (int64_t i = 0; count <= 64 && i < count; ++i) {
      if (data_.at(i, line).empty()) continue;
      cairo_arc(pen, x_of(i), box_.y(up_.fraction(data_.at(i, line).high)), 2.5, 0, 2 * pi);
      cairo_fill(pen);
    }
  }

  void add_to_legend(int64_t line) const {
    const double y = box_.top + 10 + 20 * static_cast<double>(line);
    canvas_.set(colours.at(line));
    cairo_rectangle(canvas_.pen(), box_.right() + 10, y - 1.5, 16, 3);
    cairo_fill(canvas_.pen());
    canvas_.write(text("Channel ", line), box_.right() + 32, y, 0, 12);
  }

  const Thinned& data_;
  Scale across_;
  Scale up_;
  Box box_{0, Canvas::top_margin, 0, 360};
  Canvas canvas_{800, Canvas::top_margin + 360 + Canvas::bottom_margin};
};

}  // namespace wavefuse::plugins
