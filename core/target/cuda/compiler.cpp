#include "target/cuda/compiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <thread>

#include "target/cache/disk_cache.hpp"
#include "target/cuda/codegen/generate.hpp"
#include "target/cuda/libraries.hpp"

namespace wavefuse::core::cuda {
namespace {

std::string compile(const std::string& text, const std::vector<std::string>& options) {
  load_compiler_builtins();
  nvrtcProgram program = nullptr;
  const auto check = [&](nvrtcResult status) {
    if (status == NVRTC_SUCCESS) return;
    std::size_t size = 1;
    if (program != nullptr) WAVEFUSE_CALL(nvrtc, nvrtcGetProgramLogSize)(program, &size);
    std::string log(size, '\0');
    if (program != nullptr) WAVEFUSE_CALL(nvrtc, nvrtcGetProgramLog)(program, log.data());
    throw Error(
        Fault::running,
        fmt::format("{} while compiling a kernel:\n{}", WAVEFUSE_CALL(nvrtc, nvrtcGetErrorString)(status), log.c_str()),
        status == NVRTC_ERROR_INVALID_OPTION ? "this CUDA Toolkit may not know this GPU" : "");
  };
  check(WAVEFUSE_CALL(nvrtc, nvrtcCreateProgram)(&program, text.c_str(), "fused.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            WAVEFUSE_CALL(nvrtc, nvrtcDestroyProgram));
  std::vector<const char*> arguments;
  arguments.reserve(options.size());
  for (const std::string& option : options) arguments.push_back(option.c_str());
  check(WAVEFUSE_CALL(nvrtc, nvrtcCompileProgram)(program, static_cast<int>(arguments.size()), arguments.data()));
  std::size_t size = 0;
  check(WAVEFUSE_CALL(nvrtc, nvrtcGetCUBINSize)(program, &size));
  std::string cubin(size, '\0');
  check(WAVEFUSE_CALL(nvrtc, nvrtcGetCUBIN)(program, cubin.data()));
  return cubin;
}

}  // namespace

std::string nvrtc_version() {
  int major = 0;
  int minor = 0;
  WAVEFUSE_CALL(nvrtc, nvrtcVersion)(&major, &minor);
  return fmt::format("{}.{}", major, minor);
}

std::vector<std::string> compile_all(const std::vector<std::string>& sources, int arch) {
  const char* const own_instructions = arch == 90 ? "a" : "";  // see codegen/device/warp_groups.cuh
  const std::vector<std::string> options{fmt::format("-arch=sm_{}{}", arch, own_instructions), "-std=c++17",
                                         "-default-device", "-w"};
  // Asking NVRTC for its version would mean loading it, so the key has that of the runtime, which ships with it.
  int version = 0;
  cudaRuntimeGetVersion(&version);
  std::string prefix = fmt::format("CUDA {}", version);
  for (const std::string& option : options) prefix += " " + option;

  const DiskCache cache("kernels");
  std::vector<std::string> cubins(sources.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < sources.size(); i = next++) {
      const std::string text = with_headers(sources[i]);
      const std::string key = fmt::format("{}\n{}", prefix, text);
      std::optional<std::string> cached = cache.find(key);
      cubins[i] = cached ? std::move(*cached) : compile(text, options);
      if (!cached) cache.store(key, cubins[i]);
    }
  };
  std::vector<std::future<void>> helpers;
  const std::size_t threads = std::min<std::size_t>(sources.size(), std::thread::hardware_concurrency());
  for (std::size_t i = 1; i < threads; i++) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
  return cubins;
}

}  // namespace wavefuse::core::cuda
