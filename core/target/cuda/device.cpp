#include "target/cuda/device.hpp"

#include "target/cuda/executable.hpp"

namespace wavefuse::core::cuda {
namespace {

class CudaAllocation final : public Allocation {
 public:
  CudaAllocation(Context::Owned<void*> memory, std::size_t bytes) : memory_(std::move(memory)), bytes_(bytes) {}
  DeviceSpan span() const override { return DeviceSpan(reinterpret_cast<std::uintptr_t>(memory_.get()), bytes_); }

 private:
  Context::Owned<void*> memory_;
  std::size_t bytes_;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(int index, DeviceInfo info) : context_(index), info_(std::move(info)) {}

  const DeviceInfo& info() const override { return info_; }

  std::int64_t free_bytes() override {
    const Context::Scope scope(context_);
    std::size_t available = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&available, &total), "asking for the free memory");
    return static_cast<std::int64_t>(available);
  }

  std::unique_ptr<Executable> compile(Plan plan, const CompileOptions& options) override {
    return make_executable(context_, info_, std::move(plan), options);
  }

  std::unique_ptr<Allocation> allocate(std::size_t bytes) override {
    const Context::Scope scope(context_);
    return std::make_unique<CudaAllocation>(context_.allocate(bytes), bytes);
  }

  std::optional<DeviceSpan> share(ConstHostSpan /*memory*/) override { return std::nullopt; }

  void upload(ConstHostSpan from, DeviceSpan to, Stream stream) override {
    const Context::Scope scope(context_);
    check(cudaMemcpyAsync(pointer(to), from.data(), from.size(), cudaMemcpyHostToDevice, native(stream)), "uploading");
  }

  void download(DeviceSpan from, HostSpan to, Stream stream) override {
    const Context::Scope scope(context_);
    check(cudaMemcpyAsync(to.data(), pointer(from), to.size(), cudaMemcpyDeviceToHost, native(stream)), "downloading");
  }

  void copy(DeviceSpan from, DeviceSpan to, const PitchedCopy& pieces, Stream stream) override {
    const Context::Scope scope(context_);
    constexpr cudaMemcpyKind kind = cudaMemcpyDeviceToDevice;
    check(pieces.count == 1 ? cudaMemcpyAsync(pointer(to), pointer(from), pieces.bytes, kind, native(stream))
                            : cudaMemcpy2DAsync(pointer(to), pieces.to_pitch, pointer(from), pieces.from_pitch,
                                                pieces.bytes, pieces.count, kind, native(stream)),
          "copying on the GPU");
  }

  void synchronize(Stream stream) override {
    const Context::Scope scope(context_);
    check(cudaStreamSynchronize(native(stream)), "waiting for the GPU");
  }

  std::shared_ptr<void> allocate_pinned(std::size_t bytes) override {
    const Context::Scope scope(context_);
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable), "allocating pinned memory");
    return context_.own(memory, cudaFreeHost);
  }

  std::shared_ptr<void> create_stream() override {
    const Context::Scope scope(context_);
    return context_.new_stream();
  }

  double time(Stream stream, const std::function<void()>& work) override {
    const Context::Scope scope(context_);
    return context_.time(native(stream), work);
  }

 private:
  Context context_;
  DeviceInfo info_;
};

}  // namespace

std::unique_ptr<Device> open_device(int index, DeviceInfo info) {
  return std::make_unique<CudaDevice>(index, std::move(info));
}

}  // namespace wavefuse::core::cuda
