// The CUDA libraries that are opened on first use, and the checks on every call's result.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <nvrtc.h>

#include <string>
#include <string_view>
#include <vector>

#include "plan/backend.hpp"

namespace wavefuse::core::cuda {

enum class Library { driver, nvrtc, cufft };

// Throws an Error that names the library if it or the symbol is missing.
void* symbol(Library library, const char* name);

// NVRTC opens this part of itself by name, and the loader would not find the one in NVIDIA's wheel.
void load_compiler_builtins();

// The runtime, NVRTC and cuFFT. It loads them.
std::vector<LibraryFile> library_files();

// As in WAVEFUSE_CALL(cufft, cufftCreate)(&plan). The name must not be one that cuda.h redefines.
#define WAVEFUSE_CALL(library, name)                                                                         \
  ([] {                                                                                                      \
    static const auto function = reinterpret_cast<decltype(&::name)>(cuda::symbol(Library::library, #name)); \
    return function;                                                                                         \
  }())

// Each throws an Error that gives the failure's name and what was being done.
void check(cudaError_t status, std::string_view doing);
void check(CUresult status, std::string_view doing);
void check(cufftResult status, std::string_view doing);

}  // namespace wavefuse::core::cuda
