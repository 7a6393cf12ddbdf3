#pragma once

#include <map>

#include "formats/common/library_output.hpp"
#include "formats/tiff/description.hpp"

namespace wavefuse::plugins {

// A page for each index of the leading axes, in plain strips.
class TiffWriter {
 public:
  static bool has_colours(const Layout& layout) {
    return layout.rank() > 2 && (layout.shape.back() == 3 || layout.shape.back() == 4) &&
           (layout.dtype == DType::uint8 || layout.dtype == DType::uint16);
  }
  static int row_axis(const Layout& layout) { return layout.rank() - (has_colours(layout) ? 3 : 2); }

  TiffWriter(const File& file, const Layout& layout)
      : layout_(layout),
        row_axis_(row_axis(layout)),
        line_(AroundAxis(layout, row_axis_).inner),
        output_(file),
        tiff_(output_.path(), is_large(file, layout) ? "w8" : "w", text("cannot write '", file.path(), "'")) {}

  void append(int64_t count, const void* data) {
    const auto* next = static_cast<const std::byte*>(data);
    for (const std::byte* end = next + count * row_bytes(layout_); next != end; next += line_.size()) {
      if (row_ == 0) begin_page();
      std::copy_n(next, line_.size(), line_.begin());
      tiff_.require(TIFFWriteScanline(tiff_.get(), line_.data(), row_, 0) == 1);
      if (++row_ == layout_.shape[row_axis_]) end_page();
    }
  }

  void commit() {
    if (row_ > 0) end_page();
    if (pages_ == 0) tiff_.refuse("an image needs at least one pixel");
    tiff_.close();
    output_.finish();
  }

 private:
  // The directories and tables of strips take room too.
  static bool is_large(const File& file, const Layout& layout) {
    if (layout.shape[0] == Layout::unknown) return true;
    const int64_t pages = AroundAxis(layout, row_axis(layout)).outer;
    return stored_bytes(layout, file.path()) + std::min<int64_t>(pages, 1 << 30) * 512 > 4'200'000'000;
  }

  void begin_page() const {
    const bool colours = has_colours(layout_);
    const auto samples = static_cast<int>(colours ? layout_.shape.back() : 1);
    tiff_.set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(layout_.shape[row_axis_ + 1]));
    tiff_.set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(std::max<int64_t>(layout_.shape[row_axis_], 1)));
    tiff_.set(TIFFTAG_SAMPLESPERPIXEL, samples);
    tiff_.set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(layout_.dtype)));
    tiff_.set(TIFFTAG_SAMPLEFORMAT, sample_format_of(layout_.dtype));
    tiff_.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    tiff_.set(TIFFTAG_PHOTOMETRIC, colours ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    tiff_.set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(std::max<int64_t>((1 << 16) / std::ssize(line_), 1)));
    const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    if (samples == 4) tiff_.set(TIFFTAG_EXTRASAMPLES, 1, &alpha);
    if (pages_ == 0 && layout_.shape[0] != Layout::unknown)
      tiff_.set(TIFFTAG_IMAGEDESCRIPTION, SeriesDescription::of(layout_).c_str());
    const double down = in_a_centimetre(layout_.axes[row_axis_]);
    const double across = in_a_centimetre(layout_.axes[row_axis_ + 1]);
    if (down == 0 || across == 0) return;
    tiff_.set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER);
    tiff_.set(TIFFTAG_YRESOLUTION, down);
    tiff_.set(TIFFTAG_XRESOLUTION, across);
  }

  void end_page() {
    tiff_.require(TIFFWriteDirectory(tiff_.get()) != 0);
    row_ = 0;
    ++pages_;
  }

  // Pixels, or 0 if the axis is not a length.
  static double in_a_centimetre(const Axis& axis) {
    static const std::map<std::string, double> centimetres{{"m", 100},  {"in", 2.54}, {"cm", 1},
                                                           {"mm", 0.1}, {"um", 1e-4}, {"nm", 1e-7}};
    const auto unit = centimetres.find(SeriesDescription::plain_unit(axis.unit));
    return unit == centimetres.end() ? 0 : 1 / std::abs(axis.step * unit->second);
  }

  Layout layout_;
  int row_axis_;
  Bytes line_;  // libtiff may change what it is given
  LibraryOutput output_;
  TiffHandle tiff_;
  int64_t row_ = 0;
  int64_t pages_ = 0;
};

}  // namespace wavefuse::plugins
