#include "cuda/libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>

#include "graph/error.hpp"

namespace wavefuse::core::cuda {
namespace {

std::string file_name(Library library) {
  if (library == Library::driver) return "libcuda.so.1";
  if (library == Library::nvrtc) return fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000);
  return fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR);
}

// After one of these every later call fails too. The runtime and the driver number them alike.
bool is_sticky(int code) { return code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719); }

[[noreturn]] void fail(int code, const char* name, const char* description, std::string_view doing) {
  throw Error(Fault::running, fmt::format("{} ({}) while {}", name, description, doing),
              is_sticky(code) ? "the GPU cannot be used again until this process restarts; --no-fuse waits after each "
                                "plugin's kernel, and so names the one that caused it"
                              : "");
}

}  // namespace

void* symbol(Library library, const char* name) {
  const std::string file = file_name(library);
  void* const handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* const address = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (address == nullptr) {
    throw Error(Fault::running, fmt::format("cannot use {}: {}", file, dlerror()),
                library == Library::driver ? "install an NVIDIA driver for CUDA 12 or later"
                                           : "install the CUDA Toolkit that wavefuse was built with");
  }
  return address;
}

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // so that it is not reported again, to us or to the host program
  fail(status, cudaGetErrorName(status), cudaGetErrorString(status), doing);
}

void check(CUresult status, std::string_view doing) {
  if (status == CUDA_SUCCESS) return;
  const char* name = "an unknown CUDA error";
  const char* description = "";
  if (WAVEFUSE_CALL(driver, cuGetErrorString)(status, &description) != CUDA_SUCCESS) description = "";
  if (description[0] != '\0') WAVEFUSE_CALL(driver, cuGetErrorName)(status, &name);
  fail(status, name, description, doing);
}

void check(cufftResult status, std::string_view doing) {
  if (status == CUFFT_SUCCESS) return;
  // By number, because toolkits differ in which of these they declare.
  constexpr std::array names{"SUCCESS",
                             "INVALID_PLAN",
                             "ALLOC_FAILED",
                             "INVALID_TYPE",
                             "INVALID_VALUE",
                             "INTERNAL_ERROR",
                             "EXEC_FAILED",
                             "SETUP_FAILED",
                             "INVALID_SIZE",
                             "UNALIGNED_DATA",
                             "INCOMPLETE_PARAMETER_LIST",
                             "INVALID_DEVICE",
                             "PARSE_ERROR",
                             "NO_WORKSPACE",
                             "NOT_IMPLEMENTED",
                             "LICENSE_ERROR",
                             "NOT_SUPPORTED",
                             "MISSING_DEPENDENCY",
                             "NVRTC_FAILURE",
                             "NVJITLINK_FAILURE",
                             "NVSHMEM_FAILURE"};
  const auto code = static_cast<std::size_t>(status);
  const bool memory = status == CUFFT_ALLOC_FAILED || status == CUFFT_INTERNAL_ERROR;
  throw Error(
      Fault::running,
      fmt::format("CUFFT_{} while {}", code < names.size() ? names.at(code) : "ERROR_" + std::to_string(code), doing),
      memory ? "this can mean that the GPU is out of memory" : "");
}

}  // namespace wavefuse::core::cuda
