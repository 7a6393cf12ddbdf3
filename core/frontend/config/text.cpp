#include "config/text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "config/diagnostics.hpp"
#include "config/limits.hpp"

namespace wavefuse::core {
namespace {

// Without a BOM, the zero half of the first character gives UTF-16 away.
const char* utf16_order(std::string_view bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xff\xfe") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff") || (bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  return nullptr;
}

std::string from_utf16(std::string bytes, const char* encoding, const std::string& file) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  std::string text(2 * bytes.size(), 0);
  char* from = bytes.data();
  char* to = text.data();
  std::size_t from_left = bytes.size();
  std::size_t to_left = text.size();
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &from, &from_left, &to, &to_left);
    iconv_close(converter);
  }
  if (from_left != 0) reject_at({file}, "the config is neither UTF-8 nor valid UTF-16", "save it as UTF-8 text");
  text.resize(text.size() - to_left);
  return text;
}

}  // namespace

std::string read_config_bytes(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string bytes(limit::config_bytes + 1, 0);
  if (file) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) {
    reject(fmt::format("cannot read the config '{}': {}", path, std::generic_category().message(errno)));
  }
  if (bytes.size() > limit::config_bytes) {
    reject_at({path}, fmt::format("the config is over the limit of {} KiB", limit::config_bytes >> 10),
              "a config is YAML text; keep large arrays in data files");
  }
  return bytes;
}

std::string normalized_text(std::string_view bytes, const std::string& file) {
  std::string decoded;
  if (const char* encoding = utf16_order(bytes)) {
    decoded = from_utf16(std::string(bytes), encoding, file);
    bytes = decoded;
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);

  std::string text;
  Location at{file, 1, 1};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes.substr(i).starts_with("\r\n")) continue;
    const char byte = bytes[i] == '\r' ? '\n' : bytes[i];
    if (static_cast<unsigned char>(byte) < ' ' && byte != '\n' && byte != '\t') {
      reject_at(at, fmt::format("the config holds the control character {:#04x}", static_cast<int>(byte)),
                "a config is YAML text; give data files with -i NAME=FILE");
    }
    text += byte;
    at.line += byte == '\n' ? 1 : 0;
    at.column = byte == '\n' ? 1 : at.column + 1;
  }
  return text;
}

std::string_view line_of(std::string_view text, int line) {
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

}  // namespace wavefuse::core
