// The CPU back end's entry point. Its device memory is host memory.
#include "plan/backend.hpp"
#include "target/cpu/cpu_target.hpp"

#include <algorithm>

#include "plan/host_buffer.hpp"
#include "plan/host_memory.hpp"
#include "target/cpu/executable.hpp"
#include "target/cpu/fft/library_plan.hpp"
#include "target/cpu/machine.hpp"
#include "target/cpu/strips/instruction_set.hpp"
#include "target/cpu/tiling.hpp"

namespace wavefuse::core::cpu {
namespace {

DeviceInfo describe_cpu(int threads) { return {"cpu", processor_name(), host_memory().total(), cpu_target(threads)}; }

class CpuAllocation final : public Allocation {
 public:
  explicit CpuAllocation(std::size_t bytes) : memory_(bytes) {}
  DeviceSpan span() const override { return span_of(memory_.data(), memory_.size()); }

 private:
  HostBuffer memory_;
};

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(int threads) : info_(describe_cpu(threads)), pool_(info_.target.processors) {}

  const DeviceInfo& info() const override { return info_; }
  std::int64_t free_bytes() override { return host_memory().available(); }

  std::unique_ptr<Executable> compile(Plan plan, const CompileOptions& options) override {
    return make_executable(std::move(plan), pool_, options);
  }

  std::unique_ptr<Allocation> allocate(std::size_t bytes) override { return std::make_unique<CpuAllocation>(bytes); }
  std::optional<DeviceSpan> share(ConstHostSpan memory) override { return span_of(memory.data(), memory.size()); }

  void upload(ConstHostSpan from, DeviceSpan to, Stream /*stream*/) override {
    std::copy(from.begin(), from.end(), pointer_to(to));
  }
  void download(DeviceSpan from, HostSpan to, Stream /*stream*/) override {
    std::copy_n(pointer_to(from), to.size(), to.begin());
  }
  void copy(DeviceSpan from, DeviceSpan to, const PitchedCopy& pieces, Stream /*stream*/) override {
    pieces.on_host(pointer_to(from), pointer_to(to));
  }
  void synchronize(Stream /*stream*/) override {}
  double time(Stream /*stream*/, const std::function<void()>& work) override { return milliseconds_of(work); }

 private:
  DeviceInfo info_;
  ThreadPool pool_;
};

class CpuBackend final : public Backend {
 public:
  std::string versions() override { return fft_library().version + std::string(use_avx2() ? ", AVX2 loops" : ""); }
  std::vector<DeviceInfo> devices() override { return {describe_cpu(0)}; }
  std::unique_ptr<Device> open(int /*index*/, int threads) override { return std::make_unique<CpuDevice>(threads); }
};

}  // namespace
}  // namespace wavefuse::core::cpu

wavefuse::core::Backend* wavefuse_backend() {
  static wavefuse::core::cpu::CpuBackend backend;
  return &backend;
}
