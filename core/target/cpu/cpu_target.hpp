#pragma once

#include "plan/target.hpp"

namespace wavefuse::core::cpu {

// 0 threads means all that the process may use.
Target cpu_target(int threads);

}  // namespace wavefuse::core::cpu
