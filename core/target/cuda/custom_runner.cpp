#include "target/cuda/runner.hpp"
#include "target/serial/recurrence.hpp"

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

// A stage with no CUDA code, or a recurrence with few rows, gets copies of its arrays on the host.
class HostFunction final : public Runner {
 public:
  HostFunction(const Plan& plan, const Step& step)
      : plan_(plan), step_(step), read_(buffers_read(step)), written_(buffers_written(step)) {
    std::vector<BufferId> scratch;
    if (const auto* custom = std::get_if<CustomStep>(&step.work)) {
      scratch = {custom->scratch.buffer};
    } else {
      recurrence_.emplace(std::get<OperationStep>(step.work), plan.buffers);
    }
    for (const auto& buffers : {read_, written_, scratch}) {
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
    recurrence_ ? recurrence_->run({0, recurrence_->rows()}, on_host)
                : call_custom(plan_, step_, false, on_host, nullptr);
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
  std::optional<SerialRecurrence> recurrence_;
};

}  // namespace

std::unique_ptr<Runner> custom_runner(const Plan& plan, const Step& step) {
  if (runs_on_host(plan, step)) return std::make_unique<HostFunction>(plan, step);
  return std::make_unique<DeviceFunction>(plan, step);
}

}  // namespace wavefuse::core::cuda
