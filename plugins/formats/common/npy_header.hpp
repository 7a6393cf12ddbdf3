// The header of a .npy file, which a .npz holds too.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <string>
#include <string_view>

#include "encoding/halves.hpp"
#include "formats/common/storage.hpp"

namespace wavefuse::plugins {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

// As in "f4".
inline std::string npy_code(DType dtype) {
  return text(is_complex(dtype) ? 'c' : !is_integer(dtype) ? 'f' : dtype >= DType::uint8 ? 'u' : 'i', size_of(dtype));
}

class NpyHeader {
 public:
  // `next(bytes, destination)` reads on through the file, and gives the bytes that it got.
  template <class Next>
  NpyHeader(const std::string& path, const Next& next) : path_(path) {
    std::array<char, 8> start{};
    if (next(8, start.data()) != 8 || std::string_view(start.data(), npy_magic.size()) != npy_magic) {
      fail(text("'", path, "' is not a NumPy .npy file"), "write it with numpy.save");
    }
    if (start[6] < 1 || start[6] > 3) fail(text("'", path, "' has the unknown .npy version ", int{start[6]}));
    const int64_t width = start[6] == 1 ? 2 : 4;
    std::uint32_t length = 0;
    if (next(width, &length) != width || length > 1 << 20) damaged();
    std::string dictionary(length, ' ');
    if (next(length, dictionary.data()) != length) damaged();
    parse(dictionary);
    data_offset = 8 + width + length;
    data_bytes = stored_bytes(layout, path) / widening();
  }

  Layout layout;
  int64_t data_offset = 0;
  int64_t data_bytes = 0;  // in the file

  // float16 is read as float32, so it takes twice the bytes that it has in the file.
  int64_t widening() const { return code_ == "f2" ? 2 : 1; }

  // Turns `bytes` from the file into the layout's elements, in place.
  void decode(void* data, int64_t bytes) const {
    if (big_endian_) swap_bytes(data, bytes, code_ == "f2" ? DType::int16 : layout.dtype);
    auto* const first = static_cast<unsigned char*>(data);
    for (int64_t at = bytes - 2; code_ == "f2" && at >= 0; at -= 2) {
      const float value = encoding::from_float16(first[at] | first[at + 1] << 8);
      std::memcpy(first + 2 * at, &value, sizeof value);
    }
    if (code_ == "u8") check_fit_int64(data, bytes, path_);
  }

 private:
  [[noreturn]] void damaged() const { fail(text("'", path_, "' has a damaged .npy header")); }

  // The text from a key's value on. The dictionary has no spaces, and only single quotes.
  std::string_view value_of(std::string_view dictionary, std::string_view key) const {
    const std::size_t at = dictionary.find(key);
    if (at == std::string_view::npos) damaged();
    return dictionary.substr(at + key.size());
  }

  void parse(std::string dictionary) {
    std::erase(dictionary, ' ');
    std::replace(dictionary.begin(), dictionary.end(), '"', '\'');
    parse_type(value_of(dictionary, "'descr':"));
    parse_shape(value_of(dictionary, "'shape':("));
    const std::string_view fortran = value_of(dictionary, "'fortran_order':");
    if (!fortran.starts_with("True") && !fortran.starts_with("False")) damaged();
    if (fortran.starts_with("True")) layout.order = reversed_order(layout.rank());
  }

  void parse_type(std::string_view rest) {
    if (rest.starts_with('['))
      fail(text("'", path_, "' holds records, not numbers"), "save one field as a plain array");
    const std::size_t end = rest.find('\'', 1);
    if (!rest.starts_with('\'') || end == std::string_view::npos || end < 2) damaged();
    big_endian_ = rest[1] == '>';
    const std::size_t first = std::string_view("<>|=").find(rest[1]) == std::string_view::npos ? 1 : 2;
    code_ = rest.substr(first, end - first);
    const std::string read_as = code_ == "b1" ? "u1" : code_ == "f2" ? "f4" : code_ == "u8" ? "i8" : code_;
    for (wf_dtype type = WF_INT8; type <= WF_COMPLEX128; ++type) {
      layout.dtype = DType{type};
      if (npy_code(layout.dtype) == read_as) return;
    }
    fail(text("'", path_, "' holds the NumPy type '", code_.substr(0, 20), "', which cannot be read"),
         "save it as integers, float32, float64, complex64 or complex128");
  }

  void parse_shape(std::string_view rest) {
    while (!rest.starts_with(')')) {
      const auto parsed = std::from_chars(rest.data(), rest.data() + rest.size(), layout.shape.emplace_back());
      if (parsed.ec != std::errc()) damaged();
      rest.remove_prefix(parsed.ptr - rest.data());
      if (rest.starts_with('L')) rest.remove_prefix(1);
      if (!rest.starts_with(',') && !rest.starts_with(')')) damaged();
      if (rest.starts_with(',')) rest.remove_prefix(1);
    }
  }

  std::string path_;
  std::string code_;
  bool big_endian_ = false;
};

}  // namespace wavefuse::plugins
