// The bytes of a text file as UTF-8. Configs and the built-in formats share it.
#pragma once

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace wavefuse::encoding {

inline std::optional<std::string> converted(std::string_view bytes, const char* from) {
  iconv_t converter = iconv_open("UTF-8", from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return {};
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
  std::size_t left = bytes.size();
  std::size_t room = 3 * left;
  const auto text = std::make_unique_for_overwrite<char[]>(room);
  char* unread = const_cast<char*>(bytes.data());
  char* end = text.get();
  iconv(converter, &unread, &left, &end, &room);
  return left == 0 ? std::optional(std::string(text.get(), end)) : std::nullopt;
}

// From UTF-8, UTF-16 or, if `code_pages`, Windows-1252; and with no byte-order mark. The detectors of ICU, uchardet and
// libmagic each misname some of these when a table of numbers has a single µ or € in it.
inline std::optional<std::string> to_utf8(std::string_view bytes, bool code_pages = true) {
  const std::size_t zero = bytes.substr(0, 2).find('\0');
  const bool big = bytes.starts_with("\xfe\xff") || zero == 0;
  const bool wide = big || bytes.starts_with("\xff\xfe") || zero == 1;
  std::optional<std::string> text = converted(bytes, big ? "UTF-16BE" : wide ? "UTF-16LE" : "UTF-8");
  // Other code pages use the five bytes that Windows-1252 leaves out. Their numbers can still be read.
  for (const char* narrow : {"CP1252", "ISO-8859-1"}) {
    if (!text && !wide && code_pages) text = converted(bytes, narrow);
  }
  if (text && text->starts_with("\ufeff")) text->erase(0, 3);
  return text;
}

}  // namespace wavefuse::encoding
