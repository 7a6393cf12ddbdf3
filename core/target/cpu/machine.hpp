// What the system says about this computer, within the limits that are set on this process.
#pragma once

#include <cstdint>
#include <string>

namespace wavefuse::core::cpu {

std::string processor_name();
int usable_processors();
std::int64_t last_level_cache_bytes();

}  // namespace wavefuse::core::cpu
