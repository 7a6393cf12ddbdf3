#include <array>
#include <string>

#include "formats/common/descriptors.hpp"
#include "formats/common/npy_header.hpp"

namespace wavefuse::plugins {

class NpyReader {
 public:
  explicit NpyReader(const File& file)
      : input_(file.path()), header_(file.path(), [&](int64_t bytes, void* to) {
          position_ += bytes;
          return input_.read(position_ - bytes, bytes, to);
        }) {
    const int64_t held = input_.size() - header_.data_offset;
    if (input_.seekable() && held < header_.data_bytes) fail_short(file.path(), header_.data_bytes, held);
  }

  const Layout& layout() const { return header_.layout; }
  std::uint32_t flags() const { return input_.seekable() ? WF_READ_SEEKS | WF_READ_CONCURRENT : 0; }

  int64_t read(int axis, int64_t start, int64_t count, void* data) const {
    const int64_t widening = header_.widening();
    return read_range(layout(), axis, start, count, data, [&](int64_t offset, int64_t bytes, void* to) {
      const int64_t got = input_.read(header_.data_offset + offset / widening, bytes / widening, to);
      header_.decode(to, got);
      return got * widening;
    });
  }

 private:
  InputFile input_;
  int64_t position_ = 0;
  NpyHeader header_;
};

class NpyWriter {
 public:
  NpyWriter(const File& file, const Layout& layout)
      : output_(file), layout_(layout), slowest_(layout.rank() > 0 ? layout.stored_axis(0) : 0) {
    open_ = layout.rank() > 0 && layout.shape[slowest_] == Layout::unknown;
    if (open_ && !output_.seekable())
      fail(text("a .npy header needs the length, which is not known, and '", file.path(), "' cannot seek"));
    // Chunks along a later axis are written to their places in C order, if those are known and can be reached.
    fortran_ = slowest_ != 0 && (open_ || !output_.seekable()) && layout.order == reversed_order(layout.rank());
    const std::string first_header = header();
    data_offset_ = static_cast<int64_t>(first_header.size());
    output_.write(first_header);
  }

  void seek(int64_t index) {
    written_ = index;
    output_.seek(data_offset_ + index * row_bytes(layout_));
  }

  void append(int64_t count, const void* data) {
    if (slowest_ == 0 || fortran_) {
      output_.write(data, count * row_bytes(layout_));
    } else {
      const Bytes rows = in_c_order(layout_, count, data);
      const AroundAxis view({.dtype = layout_.dtype, .shape = layout_.shape}, slowest_);
      for (int64_t row = 0; row < view.outer; ++row) {
        output_.write(rows.data() + row * count * view.inner, count * view.inner,
                      data_offset_ + (row * view.length + written_) * view.inner);
      }
    }
    written_ += count;
  }

  void commit() {
    if (open_) {
      layout_.shape[slowest_] = written_;
      output_.write(header(), 0);
    }
    output_.finish();
  }

 private:
  // Its size depends only on the rank, so that it can be written again when the length is known.
  std::string header() const {
    std::string lengths;
    for (const int64_t length : layout_.shape) lengths += text(length, ", ");
    std::string dictionary = text("{'descr': '<", npy_code(layout_.dtype),
                                  "', 'fortran_order': ", fortran_ ? "True" : "False", ", 'shape': (", lengths, "), }");
    const int size = (80 + 21 * layout_.rank()) / 64 * 64 + 64 - 10;
    dictionary.resize(size, ' ');
    dictionary.back() = '\n';
    return text(npy_magic, '\1', '\0', static_cast<char>(size % 256), static_cast<char>(size / 256), dictionary);
  }

  OutputFile output_;
  Layout layout_;
  int slowest_;
  bool open_ = false;
  bool fortran_ = false;
  int64_t data_offset_ = 0;
  int64_t written_ = 0;
};

struct Npy {
  static constexpr auto doc = "NumPy arrays, in either byte order and either storage order.";
  static constexpr std::array extensions{".npy"};
  using Reader = NpyReader;
  using Writer = NpyWriter;

  static void negotiate(const File& file, Layout& layout) {
    const int slowest = layout.rank() > 0 ? layout.stored_axis(0) : 0;
    if (slowest == 0 || layout.shape[slowest] != Layout::unknown) return;
    if (slowest != layout.rank() - 1) {
      fail(text("'", file.path(), "' can grow only along its first or last axis, and axis ", slowest,
                " has no known length"),
           "transpose that axis to the front, or write HDF5");
    }
    layout.order = reversed_order(layout.rank());
  }
};
WAVEFUSE_PLUGIN(format<Npy>("npy"))

}  // namespace wavefuse::plugins
