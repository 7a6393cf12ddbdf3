#include <array>
#include <variant>

#include "formats/common/pixels.hpp"
#include "formats/png/heat_map.hpp"
#include "formats/png/image.hpp"
#include "formats/png/line_plot.hpp"
#include "formats/png/pixel_writer.hpp"

namespace wavefuse::plugins {

class PlotWriter {
 public:
  // A few long rows are channels. Frames and images have more rows, or say what their rows are.
  static bool is_lines(const Layout& layout) {
    if (layout.rank() == 1) return true;
    const int64_t rows = layout.shape[0];
    const bool long_rows = layout.shape[1] == Layout::unknown || layout.shape[1] > 2 * rows;
    return rows != Layout::unknown && rows <= std::ssize(LinePlot::colours) &&
           (rows == 1 || (long_rows && layout.axes[0].stated == 0 && layout.axes[0].frequency == 0));
  }

  PlotWriter(const File& file, const Layout& layout)
      : output_(file), layout_(layout), labels_(labels_of(file, layout)), data_(thinned(layout)) {}

  void append(int64_t count, const void* values) {
    with_type(layout_.dtype, [&](auto zero) { data_.add_rows(count, static_cast<const decltype(zero)*>(values)); });
  }

  void commit() {
    const bool lines = is_lines(layout_);
    output_.write(lines ? LinePlot::draw(data_, labels_)
                        : HeatMap::draw(layout_.stored_axis(0) == 0 ? data_ : data_.transposed(), labels_));
    output_.finish();
  }

 private:
  static Thinned thinned(const Layout& layout) {
    const int slow = layout.stored_axis(0);
    const bool flat = layout.rank() == 1;
    return {layout.axes[slow], layout.shape[slow], flat ? Axis() : layout.axes[1 - slow],
            flat ? 1 : layout.shape[1 - slow], is_lines(layout) ? LinePlot::most_cells : HeatMap::most_cells};
  }

  OutputFile output_;
  Layout layout_;
  Labels labels_;
  Thinned data_;
};

class PngWriter {
 public:
  PngWriter(const File& file, const Layout& layout)
      : writer_(PixelWriter::suits(file, layout) ? Either(PixelWriter(file, layout))
                                                 : Either(PlotWriter(file, layout))) {}

  void append(int64_t count, const void* values) {
    std::visit([&](auto& writer) { writer.append(count, values); }, writer_);
  }
  void commit() {
    std::visit([](auto& writer) { writer.commit(); }, writer_);
  }

 private:
  using Either = std::variant<PixelWriter, PlotWriter>;
  Either writer_;
};

struct Png {
  static constexpr auto doc = "Reads an image. Writes a plot with `select` as its title, or with a `format`, pixels.";
  static constexpr std::array extensions{".png"};
  using Reader = PngReader;
  using Writer = PngWriter;

  static void negotiate(const File& file, Layout& layout) {
    if (PixelWriter::suits(file, layout)) return store_pixels(file, layout);
    if (!file.format().empty() && !file.inherits_format()) {
      file.warn(
          "this is a plot: pixels need the format ru8 or ru16, and (rows, columns) with up to 4 channels after them");
    }
    if (layout.rank() != 1 && layout.rank() != 2) {
      fail(text("a plot needs 1 or 2 axes, but '", file.name(), "' has ", layout.rank()),
           "pick a part with 'slice: {at: 0, axis: 0}', or use 'reduce'");
    }
    if (PlotWriter::is_lines(layout)) layout.order = reversed_order(layout.rank());
  }
};
WAVEFUSE_PLUGIN(format<Png>("png"))

}  // namespace wavefuse::plugins
