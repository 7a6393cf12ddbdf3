// The module's entry: finding GPUs, and saying why there are none.
#include <fmt/core.h>

#include "cuda/compiler.hpp"
#include "cuda/device.hpp"
#include "cuda/libraries.hpp"
#include "cuda/spread_transform.hpp"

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
          {true, card.major * 10 + card.minor, card.multiProcessorCount,
           static_cast<std::int64_t>(card.sharedMemPerBlockOptin), card.l2CacheSize}};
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

  std::vector<DeviceInfo> devices() override {
    std::vector<DeviceInfo> all(count_devices());
    for (std::size_t i = 0; i < all.size(); i++) all[i] = describe_device(static_cast<int>(i));
    return all;
  }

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
