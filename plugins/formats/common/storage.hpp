// Where the values of a dense array lie, and how to fetch a range of them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::vector<std::byte>;

// Fails, before anything is allocated, on a shape whose size overflows.
inline int64_t stored_bytes(const Layout& layout, const std::string& path) {
  int64_t bytes = layout.value_bytes();
  bool empty = false;
  for (const int64_t length : layout.shape) {
    empty = empty || length == 0;
    if (length < 0 || __builtin_mul_overflow(bytes, std::max<int64_t>(length, 1), &bytes) || bytes > int64_t{1} << 60) {
      fail(text("'", path, "' is damaged: its header gives an impossible shape"));
    }
  }
  return empty ? 0 : bytes;
}

[[noreturn]] inline void fail_short(const std::string& path, int64_t claimed, int64_t held) {
  fail(text("'", path, "' is cut short: its header claims ", claimed, " bytes of data, but it holds ", held));
}

// Deflate shrinks nothing by more than this, which bounds what a compressed file can hold.
inline constexpr int64_t deflate_ratio = 1032;

inline Axes reversed_order(int rank) {
  Axes order;
  while (rank-- > 0) order.push_back(rank);
  return order;
}

// Between big-endian and native.
inline void swap_bytes(void* data, int64_t bytes, DType dtype) {
  const int64_t width = size_of(dtype) / (is_complex(dtype) ? 2 : 1);
  auto* const first = static_cast<std::byte*>(data);
  for (int64_t at = 0; at + width <= bytes; at += width) std::reverse(first + at, first + at + width);
}

// There is no uint64 dtype, so such values are read as int64.
inline void check_fit_int64(const void* data, int64_t bytes, const std::string& path) {
  for (int64_t at = 7; at < bytes; at += 8) {
    if (static_cast<const unsigned char*>(data)[at] >= 128)
      fail(text("'", path, "' holds a uint64 that is too large for int64"), "save it as float64");
  }
}

// An array in stored order, seen as (outer, length, inner bytes) around one axis.
struct AroundAxis {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner;

  AroundAxis(const Layout& layout, int axis) : inner(layout.value_bytes()) {
    bool passed = false;
    for (int position = 0; position < layout.rank(); ++position) {
      const int each = layout.stored_axis(position);
      (each == axis ? length : passed ? inner : outer) *= layout.shape[each];
      passed = passed || each == axis;
    }
  }
};

// The bytes in one index of the slowest stored axis.
inline int64_t row_bytes(const Layout& layout) {
  return AroundAxis(layout, layout.rank() > 0 ? layout.stored_axis(0) : 0).inner;
}

// Implements a reader's `read` over fetch(byte offset, bytes, destination), which gives fewer only at the end.
template <class Fetch>
int64_t read_range(const Layout& layout, int axis, int64_t start, int64_t count, void* data, const Fetch& fetch) {
  const AroundAxis view(layout, axis);
  if (view.length != Layout::unknown) count = std::clamp<int64_t>(view.length - start, 0, count);
  const int64_t run = count * view.inner;
  if (run == 0 || view.outer == 0) return count;
  const auto fetch_all = [&](int64_t offset, int64_t bytes, void* to) {
    if (fetch(offset, bytes, to) != bytes) fail("the file ends before its data does");
  };
  if (view.length == Layout::unknown) return fetch(start * view.inner, run, data) / view.inner;
  if (view.outer == 1 || count == view.length) {
    fetch_all(start * view.inner, view.outer * run, data);
    return count;
  }
  // Rows that lie close together are fetched a block at a time.
  const int64_t stride = view.length * view.inner;
  const int64_t rows_per_block = stride <= 4096 ? (1 << 20) / stride : 1;
  Bytes block(rows_per_block > 1 ? rows_per_block * stride : 0);
  for (int64_t row = 0; row < view.outer; row += rows_per_block) {
    std::byte* const to = static_cast<std::byte*>(data) + row * run;
    if (block.empty()) {
      fetch_all(row * stride + start * view.inner, run, to);
      continue;
    }
    const int64_t rows = std::min(rows_per_block, view.outer - row);
    fetch_all(row * stride, rows * stride, block.data());
    for (int64_t i = 0; i < rows; ++i) std::memcpy(to + i * run, &block[i * stride + start * view.inner], run);
  }
  return count;
}

// Takes `count` indices of the slowest stored axis, with the other axes in C order, and puts all of them in C order.
inline Bytes in_c_order(Layout layout, int64_t count, const void* data) {
  const int axis = layout.stored_axis(0);
  layout.order.clear();
  const AroundAxis view(layout, axis);
  Bytes result(view.outer * count * view.inner);
  for (int64_t i = 0; i < count && view.inner > 0; ++i) {
    for (int64_t row = 0; row < view.outer; ++row) {
      std::memcpy(&result[(row * count + i) * view.inner],
                  static_cast<const std::byte*>(data) + (i * view.outer + row) * view.inner, view.inner);
    }
  }
  return result;
}

// The base of a reader that loads its whole array when it opens.
class LoadedReader {
 public:
  const Layout& layout() const { return layout_; }
  static std::uint32_t flags() { return WF_READ_SEEKS | WF_READ_CONCURRENT; }
  int64_t read(int axis, int64_t start, int64_t count, void* data) const {
    return read_range(layout_, axis, start, count, data, [&](int64_t offset, int64_t bytes, void* to) {
      std::memcpy(to, data_.data() + offset, bytes);
      return bytes;
    });
  }

 protected:
  Layout layout_;
  Bytes data_;
};

// The base of a writer that needs its whole array before it can write.
class CollectingWriter {
 public:
  explicit CollectingWriter(const Layout& layout) : layout_(layout) {
    if (layout_.rank() > 0) layout_.shape[layout_.stored_axis(0)] = 0;
  }
  void append(int64_t count, const void* data) {
    const auto* const first = static_cast<const std::byte*>(data);
    data_.insert(data_.end(), first, first + count * row_bytes(layout_));
    if (layout_.rank() > 0) layout_.shape[layout_.stored_axis(0)] += count;
  }

 protected:
  Layout layout_;
  Bytes data_;
};

}  // namespace wavefuse::plugins
