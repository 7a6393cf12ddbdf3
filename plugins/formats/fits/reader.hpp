#pragma once

#include <strings.h>

#include <cmath>

#include "formats/common/descriptors.hpp"
#include "formats/common/storage.hpp"
#include "formats/common/variables.hpp"
#include "formats/fits/fits_file.hpp"

namespace wavefuse::plugins {

// The units of a file that hold images. Each is named by its EXTNAME, or else by its number from 0.
class FitsImages {
 public:
  explicit FitsImages(const File& file)
      : path_(file.path()),
        size_(regular_size(path_)),
        fits_(path_, false, text("'", path_, "' cannot be read as FITS")) {
    for (int unit = 0;; ++unit) {
      int kind = 0;
      const int status = fits_.attempt(fits_movabs_hdu, unit + 1, &kind);
      if (status == END_OF_FILE) break;
      fits_.require(status);
      check_length();
      if (kind == IMAGE_HDU) add_image(unit);
    }
  }

  // Moves to the one that is selected.
  std::size_t choose(const File& file) const {
    std::string select = file.select();
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (select == text(units_[i]) || ::strcasecmp(select.c_str(), names[i].c_str()) == 0) select = names[i];
    }
    const std::size_t position = choose_variable(file, names, select);
    fits_.call(fits_movabs_hdu, units_[position] + 1, nullptr);
    return position;
  }

  const FitsFile& fits() const { return fits_; }
  std::vector<std::string> names;
  std::vector<Layout> layouts;

 private:
  static int64_t regular_size(const std::string& path) {
    const InputFile input(path);
    if (!input.seekable()) fail(text("'", path, "' must be a regular file, since FITS is not read in order"));
    return input.size();
  }

  void check_length() const {
    LONGLONG header = 0;
    LONGLONG start = 0;
    LONGLONG end = 0;
    fits_.call(fits_get_hduaddrll, &header, &start, &end);
    if (end > size_) fail_short(path_, end - start, size_ - start);
  }

  void add_image(int unit) {
    int bits = 0;
    int rank = 0;
    std::array<LONGLONG, WF_MAX_RANK> lengths{};
    fits_.call(fits_get_img_paramll, WF_MAX_RANK, &bits, &rank, lengths.data());
    if (rank == 0 || fits_.words("GROUPS") == "T") return;
    if (rank > WF_MAX_RANK) fail(text("'", path_, "' has ", rank, " axes, and the limit is ", WF_MAX_RANK));
    Layout& layout = layouts.emplace_back(Layout{dtype_for(bits)});
    for (int axis = rank; axis >= 1; --axis) {
      layout.shape.push_back(lengths.at(axis - 1));
      layout.axes.push_back(axis_of(axis, rank));
    }
    constexpr int64_t best_compression = 1 << 16;
    if (const int64_t bytes = stored_bytes(layout, path_); bytes / best_compression > size_)
      fail_short(path_, bytes, size_);
    const std::string name = fits_.words("EXTNAME");
    names.push_back(name.empty() || std::ranges::count(names, name) > 0 ? text(unit) : name);
    units_.push_back(unit);
  }

  // Scaled integers, and those with a BLANK, become floating. An offset of half the range only changes the sign's rule.
  DType dtype_for(int bits) const {
    const auto* const stored = std::ranges::find(fits_types, bits, &FitsType::in_file);
    if (stored == fits_types.end()) fits_.require(BAD_BITPIX);
    const double zero = fits_.number("BZERO").value_or(0);
    const bool unscaled = fits_.number("BSCALE").value_or(1) == 1;
    if (bits < 0 || (unscaled && zero == 0 && !fits_.number("BLANK"))) return stored->dtype;
    if (unscaled && zero == (bits == 8 ? -128 : std::ldexp(1.0, bits - 1)))
      return bits == 8 ? DType::int8 : bits == 16 ? DType::uint16 : bits == 32 ? DType::uint32 : DType::int64;
    return bits <= 16 ? DType::float32 : DType::float64;
  }

  // A pixel's step along a world axis, from whichever of the standard's two forms the header has.
  optional<double> step_along(int world, int pixel) const {
    if (const optional<double> step = fits_.number(text("CD", world, '_', pixel))) return step;
    const optional<double> scale = fits_.number(text("CDELT", world));
    const optional<double> share = fits_.number(text("PC", world, '_', pixel));
    if (!share && (!scale || world != pixel)) return {};
    return scale.value_or(1) * share.value_or(1);
  }

  // Pixels count from 1. A rotated axis has a spacing, but no origin.
  Axis axis_of(int number, int rank) const {
    const double step = step_along(number, number).value_or(0);
    double across = 0;
    for (int world = 1; world <= rank; ++world) {
      if (world != number) across = std::hypot(across, step_along(world, number).value_or(0));
    }
    if (!std::isnormal(std::hypot(step, across))) return {};
    Axis axis(across == 0 ? step : std::hypot(step, across), fits_.words(text("CUNIT", number)));
    if (across != 0 || fits_.number("CROTA2").value_or(0) != 0) return axis;
    axis.origin =
        fits_.number(text("CRVAL", number)).value_or(0) + (1 - fits_.number(text("CRPIX", number)).value_or(0)) * step;
    return axis;
  }

  std::string path_;
  int64_t size_;
  FitsFile fits_;
  std::vector<int> units_;
};

class FitsReader {
 public:
  explicit FitsReader(const File& file) : images_(file), layout_(images_.layouts[images_.choose(file)]) {
    const bool floats = !is_integer(layout_.dtype);
    // Asking for a null value would turn infinities into NaN too.
    marks_blanks_ = floats && (images_.fits().number("BLANK") || images_.fits().number("ZBLANK"));
  }

  const Layout& layout() const { return layout_; }
  static std::uint32_t flags() { return WF_READ_SEEKS; }

  int64_t read(int axis, int64_t start, int64_t count, void* data) const {
    return read_range(layout_, axis, start, count, data, [&](int64_t offset, int64_t bytes, void* to) {
      float single = NAN;
      double wide = NAN;
      void* const blank = layout_.dtype == DType::float32 ? static_cast<void*>(&single) : &wide;
      int any = 0;
      images_.fits().call(fits_read_img, fits_type(layout_.dtype).in_memory, offset / layout_.value_bytes() + 1,
                          bytes / layout_.value_bytes(), marks_blanks_ ? blank : nullptr, to, &any);
      return bytes;
    });
  }

 private:
  FitsImages images_;
  Layout layout_;
  bool marks_blanks_;
};

}  // namespace wavefuse::plugins
