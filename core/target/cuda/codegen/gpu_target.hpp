#pragma once

#include <string_view>

#include "plan/target.hpp"

namespace wavefuse::core {

// `shared_bytes` is the most that one block may ask for.
Target gpu_target(int arch, int multiprocessors, std::int64_t shared_bytes, std::int64_t cache_bytes);
// A typical card of an architecture such as "sm_90", for planning without one. Rejects other names.
Target typical_gpu(std::string_view arch);

}  // namespace wavefuse::core
