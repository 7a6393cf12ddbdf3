// One image of a TIFF file, and how its pixels are decoded.
#pragma once

#include "formats/common/storage.hpp"
#include "formats/tiff/handle.hpp"

namespace wavefuse::plugins {

// The kinds of sample that a dtype holds as they are.
inline int sample_format_of(DType dtype) {
  if (!is_integer(dtype)) return is_complex(dtype) ? SAMPLEFORMAT_COMPLEXIEEEFP : SAMPLEFORMAT_IEEEFP;
  return with_type(dtype, []<class T>(T) { return std::is_signed_v<T> ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT; });
}

// Its pixels are (planes, rows, columns, samples), of which the first or the last is 1.
struct Page {
  int64_t planes = 1;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t samples = 1;
  int bits = 1;
  int sample_format = SAMPLEFORMAT_UINT;

  // The one that the file stands at.
  explicit Page(const TiffHandle& tiff)
      : rows(tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0)),
        columns(tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0)),
        samples(tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1)),
        bits(tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)),
        sample_format(tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)) {
    if (tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG, 1) == PLANARCONFIG_SEPARATE) std::swap(planes, samples);
    if (sample_format == SAMPLEFORMAT_VOID) sample_format = SAMPLEFORMAT_UINT;
  }
  bool operator==(const Page&) const = default;

  Sizes shape() const {
    Sizes sizes{rows, columns};
    if (planes > 1) sizes.insert(sizes.begin(), planes);
    if (samples > 1) sizes.push_back(samples);
    return sizes;
  }

  bool is_uint64() const { return sample_format == SAMPLEFORMAT_UINT && bits == 64; }
  DType dtype(const TiffHandle& tiff) const {
    if (sample_format == SAMPLEFORMAT_UINT && bits <= 16) return bits <= 8 ? DType::uint8 : DType::uint16;
    if (is_uint64()) return DType::int64;
    for (wf_dtype each = 0; each <= WF_COMPLEX128; ++each) {
      if (sample_format_of(DType{each}) == sample_format && size_of(DType{each}) * 8 == bits) return DType{each};
    }
    tiff.refuse(text("its samples have ", bits, " bits and the sample format ", sample_format,
                     ", which no dtype holds; save them as float32"));
  }
};

// Decodes a strip, or a row of tiles, of the page that the file stands at.
class BandDecoder {
 public:
  BandDecoder(const TiffHandle& tiff, const Page& page)
      : tiff_(tiff), page_(page), value_bytes_(size_of(page.dtype(tiff))), tiled_(TIFFIsTiled(tiff.get()) != 0) {
    if (tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, 0) == PHOTOMETRIC_YCBCR &&
        tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG)
      tiff.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    width_ = tiled_ ? tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH, 0) : page.columns;
    height_ = tiff.field<std::uint32_t>(tiled_ ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, page.rows);
    if (!tiled_) height_ = std::min(height_, page.rows);
    line_bytes_ = (width_ * page.samples * page.bits + 7) / 8;
    const int64_t bytes = tiled_ ? TIFFTileSize(tiff.get()) : TIFFStripSize(tiff.get());
    tiff.require(width_ > 0 && height_ > 0 && bytes > 0);
    if (bytes / height_ != line_bytes_) tiff.refuse("its colours are subsampled, or its tiles have depth");
  }

  int64_t height() const { return height_; }
  int64_t segment_bytes() const { return line_bytes_ * height_; }

  // From a row that is a multiple of `height`.
  void decode(int64_t plane, int64_t row, Bytes& band) const {
    const int64_t rows = std::min(height_, page_.rows - row);
    const int64_t pixel_bytes = page_.samples * value_bytes_;
    band.resize(rows * page_.columns * pixel_bytes);
    Bytes segment(tiled_ ? segment_bytes() : rows * line_bytes_);
    for (int64_t column = 0; column < page_.columns; column += width_) {
      TIFF* const file = tiff_.get();
      tiff_.forget_faults();
      const int64_t got =
          tiled_ ? TIFFReadEncodedTile(file, TIFFComputeTile(file, column, row, 0, plane), segment.data(),
                                       std::ssize(segment))
                 : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, row, plane), segment.data(), std::ssize(segment));
      tiff_.require(got == std::ssize(segment) && !tiff_.has_fault());
      for (int64_t line = 0; line < rows; ++line) {
        unpack(&segment[line * line_bytes_], std::min(width_, page_.columns - column) * page_.samples,
               &band[(line * page_.columns + column) * pixel_bytes]);
      }
    }
  }

 private:
  // Samples of other widths lie end to end, with the highest bit first.
  void unpack(const std::byte* from, int64_t count, std::byte* to) const {
    if (page_.bits == 8 * value_bytes_) return static_cast<void>(std::memcpy(to, from, count * value_bytes_));
    std::uint32_t held = 0;
    for (int bits = 0; count > 0; --count, to += value_bytes_) {
      for (; bits < page_.bits; bits += 8) held = held << 8 | std::to_integer<std::uint32_t>(*from++);
      bits -= page_.bits;
      const std::uint32_t value = held >> bits & ((1U << page_.bits) - 1);
      std::memcpy(to, &value, value_bytes_);
    }
  }

  const TiffHandle& tiff_;
  Page page_;
  int64_t value_bytes_;
  bool tiled_;
  int64_t width_;
  int64_t height_;
  int64_t line_bytes_;
};

}  // namespace wavefuse::plugins
