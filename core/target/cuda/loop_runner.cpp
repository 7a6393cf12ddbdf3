#include "plan/run_loop.hpp"
#include "target/cuda/runner.hpp"

namespace wavefuse::core::cuda {
namespace {

class LoopRunner final : public Runner {
 public:
  LoopRunner(const Plan& plan, const Step& step, Executable& body, const LoopWatch& watch)
      : plan_(plan), step_(step), body_(body), watch_(watch) {}

  void enqueue(const Frame& frame, cudaStream_t stream) override {
    constexpr auto doing = "running a loop";
    const auto span = [&](BufferId id) {
      return DeviceSpan(reinterpret_cast<std::uintptr_t>(frame.buffers[id]), plan_.buffers[id].bytes());
    };
    const auto copy = [&](DeviceSpan from, DeviceSpan to) {
      check(cudaMemcpyAsync(pointer(to), pointer(from), from.bytes(), cudaMemcpyDeviceToDevice, stream), doing);
    };
    const auto read = [&](DeviceSpan number) {
      double value = 0;
      check(cudaMemcpyAsync(&value, pointer(number), sizeof value, cudaMemcpyDeviceToHost, stream), doing);
      check(cudaStreamSynchronize(stream), doing);
      return value;
    };
    run_loop(plan_, step_, body_, {span, copy, read}, {stream}, watch_);
  }

  // Its body has CUDA graphs of its own, and one for all rounds would grow with their number.
  bool can_be_captured() const override { return false; }

 private:
  const Plan& plan_;
  const Step& step_;
  Executable& body_;
  const LoopWatch& watch_;
};

}  // namespace

std::unique_ptr<Runner> loop_runner(const Plan& plan, const Step& step, Executable& body, const LoopWatch& watch) {
  return std::make_unique<LoopRunner>(plan, step, body, watch);
}

}  // namespace wavefuse::core::cuda
