// The module's entry: finding GPUs, and saying why there are none.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "target/cache/disk_cache.hpp"
#include "target/cuda/codegen/gpu_target.hpp"
#include "target/cuda/compiler.hpp"
#include "target/cuda/device.hpp"
#include "target/cuda/libraries.hpp"
#include "target/cuda/spread_transform.hpp"

namespace wavefuse::core::cuda {
namespace {

std::string dotted(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

int count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) {
    throw Error(Fault::running, fmt::format("no NVIDIA driver is installed ({})", cudaGetErrorName(status)),
                "install one, or use --device cpu");
  }
  if (status == cudaErrorInsufficientDriver) {
    throw Error(
        Fault::running,
        fmt::format("the NVIDIA driver is for CUDA {}, which is too old for CUDA {} (cudaErrorInsufficientDriver)",
                    dotted(driver), dotted(CUDART_VERSION)),
        "update the driver, or build with an older toolkit");
  }
  check(status, "looking for GPUs");
  return count;
}

DeviceInfo describe_device(int index) {
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, index), "looking for GPUs");
  return {fmt::format("cuda:{}", index),
          card.name,
          static_cast<std::int64_t>(card.totalGlobalMem),
          gpu_target(card.major * 10 + card.minor, card.multiProcessorCount,
                     static_cast<std::int64_t>(card.sharedMemPerBlockOptin), card.l2CacheSize),
          {card.uuid.bytes, sizeof card.uuid.bytes}};
}

std::vector<int> known_architectures() {
  int count = 0;
  WAVEFUSE_CALL(nvrtc, nvrtcGetNumSupportedArchs)(&count);
  std::vector<int> known(count);
  WAVEFUSE_CALL(nvrtc, nvrtcGetSupportedArchs)(known.data());
  return known;
}

// NVRTC is slow to load, and cached kernels do without it, so a good answer is cached with them.
std::string compiler_obstacle(int arch) {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  const std::string key = fmt::format("CUDA {} knows sm_{}", version, arch);
  const DiskCache cache("kernels");
  if (cache.find(key)) return {};
  try {
    const std::vector<int> known = known_architectures();
    if (std::ranges::find(known, arch) == known.end()) {
      return fmt::format("NVRTC {} cannot compile for sm_{}, only for sm_{}; a CUDA of the card's age is needed",
                         nvrtc_version(), arch, fmt::join(known, ", sm_"));
    }
  } catch (const Error& error) {
    return fmt::format("{}; {}", error.what(), error.hint);
  }
  cache.store(key, "yes");
  return {};
}

class CudaBackend final : public Backend, public Spreader {
 public:
  std::string versions() override {
    int runtime = 0;
    int driver = 0;
    int cufft = 0;
    cudaRuntimeGetVersion(&runtime);
    cudaDriverGetVersion(&driver);
    WAVEFUSE_CALL(cufft, cufftGetVersion)(&cufft);
    return fmt::format("CUDA runtime {}, driver {}, NVRTC {}, cuFFT {}.{}", dotted(runtime),
                       driver == 0 ? "none" : dotted(driver), nvrtc_version(), cufft / 1000, cufft % 1000 / 100);
  }

  std::vector<LibraryFile> files() override { return library_files(); }

  std::vector<DeviceInfo> devices() override {
    std::vector<DeviceInfo> all(count_devices());
    for (std::size_t i = 0; i < all.size(); i++) all[i] = describe_device(static_cast<int>(i));
    return all;
  }

  std::string obstacle(const DeviceInfo& device) override { return compiler_obstacle(device.target.arch); }

  std::unique_ptr<SpreadTransform> spread(const std::vector<int>& devices, const SpreadShape& shape) override {
    return spread_transform(devices, shape);
  }

  std::unique_ptr<Device> open(int index, int /*threads*/) override {
    if (const int count = count_devices(); index >= count) {
      reject(fmt::format("there is no cuda:{} (cudaErrorInvalidDevice): this machine has {} GPU{}", index, count,
                         count == 1 ? "" : "s"),
             "'wavefuse devices' lists them");
    }
    return open_device(index, describe_device(index));
  }
};

}  // namespace
}  // namespace wavefuse::core::cuda

wavefuse::core::Backend* wavefuse_backend() {
  static wavefuse::core::cuda::CudaBackend backend;
  return &backend;
}
