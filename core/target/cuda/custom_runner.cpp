#include "cuda/runner.hpp"

namespace wavefuse::core::cuda {
namespace {

class DeviceFunction final : public Runner {
 public:
  DeviceFunction(const Plan& plan, const Step& step) : plan_(plan), step_(step) {}

  void enqueue(const Frame& frame, cudaStream_t stream) override {
    call_custom(
        plan_, step_, true, [&](BufferId buffer) { return frame.buffers[buffer]; }, stream);
  }
  // A chunk's offset changes from run to run, and a graph would keep the first.
  bool can_be_captured() const override {
    const op::Custom& custom = std::get<CustomStep>(step_.work).custom;
    return custom.code->table.capturable != 0 && custom.split_axis < 0;
  }

 private:
  const Plan& plan_;
  const Step& step_;
};

// A stage with no CUDA code gets copies of its arrays on the host.
class HostFunction final : public Runner {
 public:
  HostFunction(const Plan& plan, const Step& step)
      : plan_(plan), step_(step), read_(buffers_read(step)), written_(buffers_written(step)) {
    for (const auto& buffers : {read_, written_, {std::get<CustomStep>(step.work).scratch.buffer}}) {
      for (const BufferId buffer : buffers) copies_[buffer].resize(plan.buffers[buffer].bytes() / sizeof(Line) + 1);
    }
  }

  void enqueue(const Frame& frame, cudaStream_t stream) override {
    const auto on_host = [&](BufferId buffer) -> void* { return copies_.at(buffer).data(); };
    for (const BufferId buffer : read_) {
      check(cudaMemcpyAsync(on_host(buffer), frame.buffers[buffer], plan_.buffers[buffer].bytes(),
                            cudaMemcpyDeviceToHost, stream),
            "downloading");
    }
    check(cudaStreamSynchronize(stream), "downloading");
    call_custom(plan_, step_, false, on_host, nullptr);
    for (const BufferId buffer : written_) {
      check(cudaMemcpyAsync(frame.buffers[buffer], on_host(buffer), plan_.buffers[buffer].bytes(),
                            cudaMemcpyHostToDevice, stream),
            "uploading");
    }
  }
  bool can_be_captured() const override { return false; }

 private:
  struct alignas(256) Line {};

  const Plan& plan_;
  const Step& step_;
  std::vector<BufferId> read_;
  std::vector<BufferId> written_;
  std::map<BufferId, std::vector<Line>> copies_;
};

}  // namespace

std::unique_ptr<Runner> custom_runner(const Plan& plan, const Step& step) {
  if (std::get<CustomStep>(step.work).custom.code->table.cuda != nullptr)
    return std::make_unique<DeviceFunction>(plan, step);
  return std::make_unique<HostFunction>(plan, step);
}

}  // namespace wavefuse::core::cuda
