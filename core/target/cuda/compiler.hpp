#pragma once

#include <string>
#include <vector>

namespace wavefuse::core::cuda {

// Each source's cubin, from the disk cache or else from NVRTC, on several threads. Needs no GPU.
std::vector<std::string> compile_all(const std::vector<std::string>& sources, int arch);

// As in "13.0".
std::string nvrtc_version();

}  // namespace wavefuse::core::cuda
