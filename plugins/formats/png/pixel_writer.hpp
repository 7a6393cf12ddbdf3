#pragma once

#include <png.h>

#include <csetjmp>
#include <string>

#include "formats/common/datatype.hpp"
#include "formats/common/descriptors.hpp"
#include "formats/common/storage.hpp"

namespace wavefuse::plugins {

// The values themselves, as PngReader gives them. The height comes first in the file, so it waits for all the rows.
class PixelWriter : public CollectingWriter {
 public:
  // Whether the entry's `format` and the shape are those of a PNG image.
  static bool suits(const File& file, const Layout& layout) {
    const optional<Datatype> type = Datatype::find(file.format());
    const bool has_channels = layout.rank() == 3 && layout.shape[2] >= 1 && layout.shape[2] <= 4;
    return type && !type->complex && (type->part == DType::uint8 || type->part == DType::uint16) &&
           (layout.rank() == 2 || has_channels);
  }

  PixelWriter(const File& file, const Layout& layout) : CollectingWriter(layout), output_(file) {}

  void commit() {
    if (data_.empty() || std::max(layout_.shape[0], layout_.shape[1]) > PNG_USER_WIDTH_MAX)
      fail(text("a PNG image has 1 to ", PNG_USER_WIDTH_MAX, " rows and columns"), "write a TIFF or .npy file");
    std::vector<png_bytep> rows;
    for (int64_t at = 0; at < std::ssize(data_); at += row_bytes(layout_))
      rows.push_back(reinterpret_cast<png_bytep>(&data_[at]));
    std::string encoded;
    if (!encode(rows.data(), encoded)) throw std::bad_alloc();
    output_.write(encoded);
    output_.finish();
  }

 private:
  // libpng jumps back here on an error, which can only be a lack of memory.
  bool encode(png_bytepp rows, std::string& encoded) const {
    static constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                             PNG_COLOR_TYPE_RGB_ALPHA};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    if (info == nullptr || setjmp(png_jmpbuf(png)) != 0) {  // NOLINT(cert-err52-cpp)
      png_destroy_write_struct(&png, &info);
      return false;
    }
    const auto keep = [](png_structp state, png_bytep bytes, std::size_t count) {
      static_cast<std::string*>(png_get_io_ptr(state))->append(reinterpret_cast<const char*>(bytes), count);
    };
    png_set_write_fn(png, &encoded, keep, [](png_structp) {});
    png_set_IHDR(png, info, layout_.shape[1], layout_.shape[0], layout_.dtype == DType::uint8 ? 8 : 16,
                 colour_types.at(layout_.rank() == 2 ? 0 : layout_.shape[2] - 1), PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_rows(png, info, rows);
    png_write_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
    png_destroy_write_struct(&png, &info);
    return true;
  }

  OutputFile output_;
};

}  // namespace wavefuse::plugins
