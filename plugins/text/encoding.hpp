// A text file's bytes as UTF-8, with plain spaces and minus signs.
#pragma once

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <string_view>
#include <utility>

#include "common/plugin.hpp"

namespace wavefuse::plugins {

inline optional<std::string> to_utf8(std::string_view bytes, const char* encoding) {
  std::string result(3 * bytes.size(), '\0');
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return {};
  char* from = const_cast<char*>(bytes.data());
  char* to = result.data();
  std::size_t unread = bytes.size();
  std::size_t room = result.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  result.resize(result.size() - room);
  return unread == 0 ? optional(std::move(result)) : std::nullopt;
}

inline void replace_all(std::string& words, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = words.find(from); at != std::string::npos; at = words.find(from, done)) {
    result.append(words, done, at - done).append(to);
    done = at + from.size();
  }
  if (done > 0) words = result.append(words, done);
}

// Lines end in \n, whatever they ended in before.
inline std::string decode_text(const std::string& path, std::string bytes) {
  const bool little = bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[0] != 0 && bytes[1] == 0);
  const bool big = bytes.starts_with("\xfe\xff") || (bytes.size() > 1 && bytes[0] == 0 && bytes[1] != 0);
  const bool ascii = std::all_of(bytes.begin(), bytes.end(), [](unsigned char byte) { return byte < 128; });
  optional<std::string> decoded;
  if (little || big) {
    decoded = to_utf8(bytes, little ? "UTF-16LE" : "UTF-16BE");
  } else if (ascii) {
    decoded = std::move(bytes);
  } else {
    for (const char* encoding : {"UTF-8", "CP1252", "ISO-8859-1"})
      decoded = decoded ? decoded : to_utf8(bytes, encoding);
  }
  if (!decoded || decoded->find('\0') != std::string::npos) {
    fail(text("'", path, "' is not a text file"),
         "for samples with no header, give the input a 'format' such as ci16_le");
  }
  for (const auto& change : {std::pair{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}, {"\x1a", ""}})
    replace_all(*decoded, change.first, change.second);
  if (ascii && !little && !big) return std::move(*decoded);
  for (const auto& change :
       {std::pair{"\ufeff", ""}, {"\u200b", ""}, {"\u2212", "-"}, {"\u00a0", " "}, {"\u202f", " "}, {"\u2019", "'"}}) {
    replace_all(*decoded, change.first, change.second);
  }
  return std::move(*decoded);
}

}  // namespace wavefuse::plugins
