#pragma once

#include <png.h>

#include <csetjmp>
#include <string>
#include <vector>

#include "formats/common/descriptors.hpp"
#include "formats/common/storage.hpp"

namespace wavefuse::plugins {

// Stored values, with no gamma correction: (rows, columns) if grey, else (rows, columns, channels).
class PngReader : public LoadedReader {
 public:
  explicit PngReader(const File& file) {
    Decoder decoder(file.path());
    decoder.attempt([&] {
      png_read_info(decoder.png, decoder.info);
      if (png_get_color_type(decoder.png, decoder.info) == PNG_COLOR_TYPE_PALETTE) png_set_palette_to_rgb(decoder.png);
      png_set_packing(decoder.png);
      png_set_swap(decoder.png);
      png_set_interlace_handling(decoder.png);
      png_read_update_info(decoder.png, decoder.info);
    });
    layout_.dtype = png_get_bit_depth(decoder.png, decoder.info) == 16 ? DType::uint16 : DType::uint8;
    layout_.shape = {png_get_image_height(decoder.png, decoder.info), png_get_image_width(decoder.png, decoder.info)};
    // Each pixel takes at least a bit, before compression.
    const int64_t least_bytes = layout_.shape[0] * layout_.shape[1] / 8;
    if (least_bytes > std::ssize(decoder.content) * deflate_ratio)
      fail_short(file.path(), least_bytes, std::ssize(decoder.content));
    if (const int channels = png_get_channels(decoder.png, decoder.info); channels > 1)
      layout_.shape.push_back(channels);

    data_.resize(stored_bytes(layout_, file.path()));
    std::vector<png_bytep> rows(layout_.shape[0]);
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] = reinterpret_cast<png_bytep>(&data_[row * row_bytes(layout_)]);
    decoder.attempt([&] { png_read_image(decoder.png, rows.data()); });
  }

 private:
  struct Decoder {
    explicit Decoder(const std::string& path) : path(path), content(InputFile(path).read_all()) {
      const auto on_error = [](png_structp state, png_const_charp message) {
        static_cast<Decoder*>(png_get_error_ptr(state))->cause = message;
        png_longjmp(state, 1);
      };
      png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
      info = png_create_info_struct(png);
      png_set_read_fn(png, this, [](png_structp state, png_bytep to, std::size_t bytes) {
        Decoder& self = *static_cast<Decoder*>(png_get_io_ptr(state));
        if (self.content.copy(reinterpret_cast<char*>(to), bytes, self.position) != bytes)
          png_error(state, "it is cut short");
        self.position += bytes;
      });
    }
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }

    // libpng jumps out of `calls` on an error, so they must create nothing that has a destructor.
    template <class Calls>
    void attempt(const Calls& calls) {
      if (info == nullptr) throw std::bad_alloc();
      if (setjmp(png_jmpbuf(png)) != 0)
        fail(text("'", path, "' cannot be read as PNG: ", cause));  // NOLINT(cert-err52-cpp)
      calls();
    }

    std::string path;
    std::string content;
    std::size_t position = 0;
    std::string cause;
    png_structp png = nullptr;
    png_infop info = nullptr;
  };
};

}  // namespace wavefuse::plugins
