#pragma once

#include "formats/common/descriptors.hpp"
#include "formats/common/variables.hpp"
#include "formats/tiff/description.hpp"

namespace wavefuse::plugins {

// Pages of one size and type, which make one array.
struct Series {
  Page page;
  SeriesDescription description;
  std::vector<std::uint64_t> directories;
  Layout layout = {};
  // A long stack may have one directory, after whose pixels all the others lie. This is where they start.
  optional<int64_t> run_start = {};
};

class TiffContents {
 public:
  explicit TiffContents(const File& file)
      : path(file.path()), input(path), tiff(regular(input, path), "rm", text("'", path, "' cannot be read as TIFF")) {
    do {
      add_page();
      tiff.forget_faults();
    } while (TIFFReadDirectory(tiff.get()) != 0);
    tiff.require(!tiff.has_fault());
    for (Series& each : series) settle(each);
  }

  std::vector<std::string> names() const {
    std::vector<std::string> numbers;
    while (numbers.size() < series.size()) numbers.push_back(text(numbers.size()));
    return numbers;
  }

  std::string path;
  InputFile input;
  TiffHandle tiff;
  std::vector<Series> series;

 private:
  static const std::string& regular(const InputFile& input, const std::string& path) {
    if (!input.seekable()) fail(text("'", path, "' must be a regular file, since TIFF is not read in order"));
    return path;
  }

  void add_page() {
    const bool is_preview = (tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE) != 0;
    if (is_preview && TIFFCurrentDirectory(tiff.get()) > 0) return;
    const Page page(tiff);
    const SeriesDescription description(tiff);
    check_segments(page);
    auto like = std::find_if(series.rbegin(), series.rend(), [&](const Series& each) { return each.page == page; });
    Series& own =
        like == series.rend() || description.has_shape() ? series.emplace_back(Series{page, description, {}}) : *like;
    own.directories.push_back(TIFFCurrentDirOffset(tiff.get()));
    if (own.directories.size() == 1 && !is_compressed() && TIFFIsTiled(tiff.get()) == 0 && page.bits % 8 == 0)
      own.run_start = TIFFGetStrileOffset(tiff.get(), 0);
  }

  bool is_compressed() const { return tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION, 1) != COMPRESSION_NONE; }

  void check_segments(const Page& page) const {
    constexpr int64_t best_compression = 1 << 16;
    const int64_t bytes =
        stored_bytes({page.dtype(tiff), page.shape()}, path) / size_of(page.dtype(tiff)) / 8 * page.bits;
    const int64_t segment = BandDecoder(tiff, page).segment_bytes();
    if (std::max(bytes, segment) / (is_compressed() ? best_compression : 1) > input.size())
      fail_short(path, std::max(bytes, segment), input.size());
    TIFF* const file = tiff.get();
    for (std::uint32_t i = 0; i < (TIFFIsTiled(file) != 0 ? TIFFNumberOfTiles(file) : TIFFNumberOfStrips(file)); ++i) {
      const std::uint64_t end = TIFFGetStrileOffset(file, i) + TIFFGetStrileByteCount(file, i);
      if (std::cmp_greater(end, input.size())) tiff.refuse("it is cut short, and ends before its pixels do");
    }
  }

  void settle(Series& each) const {
    const auto pages = std::ssize(each.directories);
    each.layout = each.description.layout(each.page, pages);
    each.layout.dtype = each.page.dtype(tiff);
    const int64_t page_bytes = stored_bytes({each.layout.dtype, each.page.shape()}, path);
    const int64_t claimed = stored_bytes(each.layout, path);
    if (claimed % page_bytes == 0 && claimed / page_bytes == pages) return each.run_start.reset();
    if (pages > 1 || !each.run_start || claimed % page_bytes != 0 || claimed == 0)
      tiff.refuse(text("its description claims ", claimed, " bytes of pixels, but its ", pages, " pages hold ",
                       page_bytes, " each"));
    if (*each.run_start + claimed > input.size()) fail_short(path, claimed, input.size() - *each.run_start);
  }
};

class TiffReader {
 public:
  explicit TiffReader(const File& file)
      : contents_(file), series_(contents_.series[choose_variable(file, contents_.names(), file.select())]) {}

  const Layout& layout() const { return series_.layout; }
  static std::uint32_t flags() { return WF_READ_SEEKS; }

  int64_t read(int axis, int64_t start, int64_t count, void* data) {
    return read_range(layout(), axis, start, count, data, [&](int64_t offset, int64_t bytes, void* to) {
      if (series_.run_start) {
        bytes = contents_.input.read(*series_.run_start + offset, bytes, to);
        if (TIFFIsByteSwapped(contents_.tiff.get()) != 0) swap_bytes(to, bytes, layout().dtype);
      }
      for (int64_t done = 0; !series_.run_start && done < bytes;) {
        const int64_t within = load_band(offset + done);
        const int64_t piece = std::min(bytes - done, std::ssize(band_) - within);
        std::memcpy(static_cast<std::byte*>(to) + done, &band_[within], piece);
        done += piece;
      }
      if (series_.page.is_uint64()) check_fit_int64(to, bytes, contents_.path);
      return bytes;
    });
  }

 private:
  // Gives the offset within it.
  int64_t load_band(int64_t offset) {
    if (offset >= band_start_ && offset < band_start_ + std::ssize(band_)) return offset - band_start_;
    const Page& page = series_.page;
    const TiffHandle& tiff = contents_.tiff;
    const int64_t line_bytes = page.columns * page.samples * layout().value_bytes();
    const int64_t line = offset / line_bytes;
    const int64_t plane = line / page.rows;
    if (page_number_ != plane / page.planes) {
      tiff.require(TIFFSetSubDirectory(tiff.get(), series_.directories[plane / page.planes]) != 0);
      decoder_.emplace(tiff, page);
      page_number_ = plane / page.planes;
    }
    const int64_t row = line % page.rows / decoder_->height() * decoder_->height();
    decoder_->decode(plane % page.planes, row, band_);
    band_start_ = (plane * page.rows + row) * line_bytes;
    return offset - band_start_;
  }

  TiffContents contents_;
  Series series_;
  int64_t page_number_ = -1;
  optional<BandDecoder> decoder_;
  Bytes band_;
  int64_t band_start_ = 0;
};

}  // namespace wavefuse::plugins
