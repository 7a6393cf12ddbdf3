// A config's bytes, as editors save them, to plain text.
#pragma once

#include <string>
#include <string_view>

namespace wavefuse::core {

// Rejects a file that is over the size limit.
std::string read_config_bytes(const std::string& path);
// UTF-8 with no BOM and with "\n" line ends, from UTF-8 or UTF-16 with any line ends. Rejects control characters.
std::string normalized_text(std::string_view bytes, const std::string& file);
// Lines count from 1. One past the end is empty.
std::string_view line_of(std::string_view text, int line);

// The start of an address, such as "udp://". It is empty for a file's path.
std::string_view scheme_of(std::string_view path);

}  // namespace wavefuse::core
