#include <filesystem>

#include "formats/common/library_output.hpp"
#include "formats/common/pixels.hpp"
#include "formats/fits/reader.hpp"

namespace wavefuse::plugins {

// One primary image.
class FitsWriter {
 public:
  FitsWriter(const File& file, const Layout& layout)
      : layout_(layout), output_(file), fits_(created(output_.path(), text("cannot write '", file.path(), "'"))) {
    std::vector<LONGLONG> lengths(layout.shape.rbegin(), layout.shape.rend());
    lengths.back() = std::max<LONGLONG>(lengths.back(), 0);
    fits_.call(fits_create_imgll, fits_type(layout.dtype).in_file, layout.rank(), lengths.data());
    if (!file.select().empty()) fits_.call(fits_write_key_str, "EXTNAME", file.select().c_str(), nullptr);
    for (int axis = 0; axis < layout.rank(); ++axis) describe(layout.rank() - axis, layout.axes[axis]);
  }

  void append(int64_t count, const void* data) {
    const int64_t row = row_bytes(layout_) / layout_.value_bytes();
    if (layout_.shape[0] == Layout::unknown) {
      fits_.call(fits_modify_key_lng, text("NAXIS", layout_.rank()).c_str(), rows_ + count, "&");
      fits_.call(fits_set_hdustruc);
    }
    // CFITSIO swaps the bytes where they lie.
    copy_.assign(static_cast<const std::byte*>(data), static_cast<const std::byte*>(data) + count * row_bytes(layout_));
    fits_.call(fits_write_img, fits_type(layout_.dtype).in_memory, rows_ * row + 1, count * row, copy_.data());
    rows_ += count;
  }

  void commit() {
    fits_.close();
    output_.finish();
  }

 private:
  // CFITSIO creates no file that is there already.
  static FitsFile created(const std::string& path, std::string context) {
    const std::filesystem::perms mode = std::filesystem::status(path).permissions();
    const bool existed = std::filesystem::remove(path);
    FitsFile fits(path, true, std::move(context));
    if (existed) std::filesystem::permissions(path, mode);
    return fits;
  }

  // An unshifted frequency axis is no straight line.
  void describe(int number, const Axis& axis) const {
    if (axis.stated == 0 || axis.wrap > 0) return;
    constexpr int all_digits = -17;
    for (const auto& [key, value] : {std::pair{"CRPIX", 1.0}, {"CRVAL", axis.origin}, {"CDELT", axis.step}})
      fits_.call(fits_write_key_dbl, text(key, number).c_str(), value, all_digits, nullptr);
    if (axis.unit[0] != 0) fits_.call(fits_write_key_str, text("CUNIT", number).c_str(), axis.unit, nullptr);
  }

  Layout layout_;
  LibraryOutput output_;
  FitsFile fits_;
  Bytes copy_;
  int64_t rows_ = 0;
};

struct Fits {
  static constexpr auto doc = "FITS images and cubes. `select` picks an extension by its name or number.";
  static constexpr std::array extensions{".fits", ".fit", ".fts", ".fz"};
  using Reader = FitsReader;
  using Writer = FitsWriter;

  static void list(const File& file) {
    const FitsImages images(file);
    for (std::size_t i = 0; images.names.size() > 1 && i < images.names.size(); ++i)
      file.found(images.names[i], images.layouts[i]);
  }

  static void negotiate(const File& file, Layout& layout) {
    if (layout.rank() == 0 || is_complex(layout.dtype)) {
      fail(text("'", file.path(), "' holds real values with at least one axis, and '", file.name(),
                "' does not fit that"),
           "take the real part or the magnitude, or write a .npy file");
    }
    store_pixels(file, layout);
  }
};
WAVEFUSE_PLUGIN(format<Fits>("fits"))

}  // namespace wavefuse::plugins
