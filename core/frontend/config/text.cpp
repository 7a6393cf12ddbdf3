#include "frontend/config/text.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "encoding/text.hpp"
#include "frontend/config/diagnostics.hpp"
#include "frontend/config/limits.hpp"

namespace wavefuse::core {

std::string read_config_bytes(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  // Not zeroed, which would touch every page.
  const auto room = std::make_unique_for_overwrite<char[]>(limit::config_bytes + 1);
  std::string bytes(room.get(), file ? std::fread(room.get(), 1, limit::config_bytes + 1, file.get()) : 0);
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
  // Bytes that are not Unicode stay as they are: a file's name may have them too.
  const std::optional<std::string> decoded = encoding::to_utf8(bytes, false);
  if (decoded) bytes = *decoded;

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

std::string_view scheme_of(std::string_view path) {
  const std::size_t end = path.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-");
  return end > 0 && end < path.size() && path.substr(end).starts_with("://") ? path.substr(0, end + 3) : "";
}

}  // namespace wavefuse::core
