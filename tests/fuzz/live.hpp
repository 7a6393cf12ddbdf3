// The parsers of what arrives from a network.
#pragma once

#include <string_view>

namespace wavefuse::fuzz {

void read_datagrams(std::string_view bytes);
void read_tags(std::string_view bytes);
void read_control(std::string_view bytes);

}  // namespace wavefuse::fuzz
