#include <array>

#include "formats/common/pixels.hpp"
#include "formats/tiff/reader.hpp"
#include "formats/tiff/writer.hpp"

namespace wavefuse::plugins {

struct Tiff {
  static constexpr auto doc = "TIFF images and stacks, BigTIFF too. `select` picks a series by its number.";
  static constexpr std::array extensions{".tif", ".tiff", ".btf"};
  using Reader = TiffReader;
  using Writer = TiffWriter;

  static void list(const File& file) {
    const TiffContents contents(file);
    for (std::size_t i = 0; contents.series.size() > 1 && i < contents.series.size(); ++i)
      file.found(text(i), contents.series[i].layout);
  }

  static void negotiate(const File& file, Layout& layout) {
    const auto fits = [](int64_t length) { return length != 0 && length < int64_t{1} << 32; };
    if (layout.rank() < 2 || !std::ranges::all_of(layout.shape, fits)) {
      fail(text("'", file.path(), "' needs at least 2 axes, each of 1 to 2^32 - 1 pixels, which '", file.name(),
                "' lacks"),
           "reshape it, or write a .npy file");
    }
    store_pixels(file, layout);
    if (layout.shape[0] == Layout::unknown && TiffWriter::row_axis(layout) > 1) {
      fail(text("'", file.path(), "' can grow only by rows or by single images"), "reshape it, or write a .npy file");
    }
  }
};
WAVEFUSE_PLUGIN(format<Tiff>("tiff"))

}  // namespace wavefuse::plugins
