// A MAT file's version, and where the variables of a version 5 file lie. matio can rewrite only the kinds of variable
// that it knows, so the others are kept by copying their bytes.
#pragma once

#include <matio.h>
#include <zlib.h>

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "formats/common/descriptors.hpp"
#include "formats/common/storage.hpp"

namespace wavefuse::plugins {

struct MatHeader {
  std::array<char, 116> description;
  std::array<char, 8> subsystem;  // the offset of the element that holds the contents of all objects
  std::array<char, 4> mark;

  static MatHeader of(const InputFile& input) {
    MatHeader header{};
    input.read(0, sizeof header, &header);
    return header;
  }
  bool has_mark(std::string_view wanted) const { return wanted == std::string_view(mark.data(), mark.size()); }
  bool is_big_endian() const { return has_mark({"\1\0MI", 4}); }
  bool is_version_5() const { return has_mark({"\0\1IM", 4}) || is_big_endian(); }
  bool is_version_73() const { return has_mark({"\0\2IM", 4}) || has_mark({"\2\0MI", 4}); }
};
static_assert(sizeof(MatHeader) == 128);

struct MatElement {
  int64_t offset;
  int64_t bytes;  // with its tag
  bool compressed;
};

// Each starts with its type and its size. The list stops at anything else, and may end beyond a file that is cut short.
inline std::vector<MatElement> elements_of(const InputFile& input) {
  const bool big_endian = MatHeader::of(input).is_big_endian();
  std::vector<MatElement> elements;
  std::array<std::uint32_t, 2> tag{};
  for (int64_t at = sizeof(MatHeader); input.read(at, sizeof tag, tag.data()) == sizeof tag;
       at += elements.back().bytes) {
    if (big_endian) swap_bytes(tag.data(), sizeof tag, DType::uint32);
    if (tag[0] != MAT_T_MATRIX && tag[0] != MAT_T_COMPRESSED) break;
    elements.push_back({at, 8 + int64_t{tag[1]}, tag[0] == MAT_T_COMPRESSED});
  }
  return elements;
}

// Of a little-endian file. After its tag, a variable has its flags, its shape unless it is an object, and its name.
inline std::string name_in(const InputFile& input, const MatElement& element) {
  std::array<std::uint32_t, 1024> words{};
  input.read(element.offset + (element.compressed ? 8 : 0), sizeof words, words.data());
  if (element.compressed) {
    const auto packed = std::exchange(words, {});
    uLongf size = sizeof words;
    // It reports that there is more, and fills the buffer all the same.
    uncompress(reinterpret_cast<Bytef*>(words.data()), &size, reinterpret_cast<const Bytef*>(packed.data()),
               sizeof packed);
  }
  // A part of up to four bytes may have its size in the top half of its type.
  const auto is_small = [&](std::size_t at) { return words[at] >> 16 != 0; };
  std::size_t at = 6;
  if (words[at] % 65536 != MAT_T_INT8 && words[at] % 65536 != MAT_T_UTF8)
    at += is_small(at) ? 2 : 2 + (words[at + 1] + std::size_t{7}) / 8 * 2;
  if (at + 2 >= words.size()) return {};
  const std::size_t start = at + (is_small(at) ? 1 : 2);
  const std::size_t length = is_small(at) ? words[at] >> 16 : words[at + 1];
  return {reinterpret_cast<const char*>(&words[start]), std::min(length, 4 * (words.size() - start))};
}

}  // namespace wavefuse::plugins
