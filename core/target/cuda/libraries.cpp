#include "target/cuda/libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "ir/error.hpp"

namespace wavefuse::core::cuda {
namespace {

std::string file_name(Library library) {
  if (library == Library::driver) return "libcuda.so.1";
  if (library == Library::nvrtc) return fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000);
  return fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR);
}

std::filesystem::path file_of(const void* function) {
  Dl_info info{};
  return dladdr(function, &info) != 0 ? std::filesystem::path(info.dli_fname).lexically_normal() : "";
}

std::filesystem::path runtime_file() { return file_of(reinterpret_cast<const void*>(&cudaRuntimeGetVersion)); }

// By name, the loader gives the copy that the host program already has, as PyTorch and CuPy do. Wheels in a folder that
// it does not search are found beside their runtime.
void* open(Library library) {
  void* const handle = dlopen(file_name(library).c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle != nullptr || library == Library::driver) return handle;
  const std::filesystem::path beside = runtime_file().replace_filename(file_name(library));
  return dlopen(std::filesystem::exists(beside) ? beside.c_str() : file_name(library).c_str(), RTLD_LAZY | RTLD_LOCAL);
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
  void* const handle = open(library);
  void* const address = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (address == nullptr) {
    throw Error(Fault::running, fmt::format("cannot use {}: {}", file_name(library), dlerror()),
                library == Library::driver ? "install an NVIDIA driver for CUDA 12 or later" : WAVEFUSE_CUDA_REMEDY);
  }
  return address;
}

void load_compiler_builtins() {
  const auto version = WAVEFUSE_CALL(nvrtc, nvrtcVersion);
  int major = 0;
  int minor = 0;
  version(&major, &minor);
  const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
  dlopen(file_of(reinterpret_cast<const void*>(version)).replace_filename(name).c_str(), RTLD_LAZY | RTLD_LOCAL);
}

std::vector<LibraryFile> library_files() {
  std::vector<LibraryFile> files{{fmt::format("libcudart.so.{}", CUDART_VERSION / 1000), runtime_file()}};
  for (const auto& [library, function] : {std::pair{Library::nvrtc, "nvrtcVersion"}, {Library::cufft, "cufftCreate"}}) {
    void* const handle = open(library);
    files.push_back({file_name(library), handle != nullptr ? file_of(dlsym(handle, function)) : ""});
  }
  return files;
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
