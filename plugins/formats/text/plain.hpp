// A text file's contents with plain line ends, spaces and minus signs.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "encoding/text.hpp"
#include "plugin.hpp"

namespace wavefuse::plugins {

// In place, so `to` is no longer than `from`.
inline void replace_all(std::string& words, std::string_view from, std::string_view to) {
  std::size_t at = words.find(from);
  if (at == std::string::npos) return;
  char* end = words.data() + at;
  while (at != std::string::npos) {
    const std::size_t rest = at + from.size();
    at = words.find(from, rest);
    end = std::copy(to.begin(), to.end(), end);
    const std::size_t kept = std::min(at, words.size()) - rest;
    std::string::traits_type::move(end, words.data() + rest, kept);
    end += kept;
  }
  words.resize(end - words.data());
}

// Whether every byte is from 1 to 127.
inline bool is_ascii(std::string_view bytes) {
  unsigned char all = 0;
  for (const char byte : bytes) all |= byte | (byte - 1);
  return all < 128;
}

// Lines end in \n, whatever they ended in before.
inline std::string plain_text(const std::string& path, std::string content) {
  if (!is_ascii(content)) {
    optional<std::string> decoded = encoding::to_utf8(content);
    if (!decoded || decoded->find('\0') != std::string::npos) {
      fail(text("'", path, "' is not a text file"),
           "for samples with no header, give the input a 'format' such as ci16_le");
    }
    content = std::move(*decoded);
    for (const auto& change : {std::pair{"\ufeff", ""},
                               {"\u200b", ""},
                               {"\u2212", "-"},
                               {"\u00a0", " "},
                               {"\u202f", " "},
                               {"\u2019", "'"}}) {
      replace_all(content, change.first, change.second);
    }
  }
  for (const auto& change : {std::pair{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}, {"\x1a", ""}})
    replace_all(content, change.first, change.second);
  return content;
}

}  // namespace wavefuse::plugins
