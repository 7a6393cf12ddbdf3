#include "target/cpu/executable.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <mutex>

#include "plan/host_buffer.hpp"
#include "plan/run_loop.hpp"
#include "target/cpu/step_runner.hpp"

namespace wavefuse::core::cpu {
namespace {

class CpuExecutable final : public Executable {
 public:
  CpuExecutable(Plan plan, ThreadPool& pool, const CompileOptions& options)
      : plan_(std::move(plan)),
        options_(options),
        arena_(plan_.arena_bytes),
        run_{pool, std::vector<std::byte*>(plan_.buffers.size()), std::vector<Frame>(pool.size())} {
    place_buffers();
    for (const Step& step : plan_.setup) {
      const std::vector<StepRunner> runners = prepare(step, false);
      for (const StepRunner& runner : runners) runner.run(run_);
    }
    scratch_ = {};
    for (const Step& step : plan_.steps) steps_.push_back(prepare(step, options.measure));
  }

  void run(const Bindings& bindings) override {
    const std::lock_guard lock(running_);
    bind(bindings);
    for (const auto& step : steps_) run_step(step);
  }

  std::vector<double> profile(const Bindings& bindings) override {
    const std::lock_guard lock(running_);
    bind(bindings);
    std::vector<double> times;
    for (const auto& step : steps_) times.push_back(milliseconds_of([&] { run_step(step); }));
    return times;
  }

  std::int64_t work_bytes() const override {
    auto bytes = static_cast<std::int64_t>(scratch_.size());
    for (const auto& body : bodies_) bytes += body->work_bytes();
    return bytes;
  }

 private:
  void place_buffers() {
    for (std::size_t id = 0; id < plan_.buffers.size(); ++id) {
      const Buffer& buffer = plan_.buffers[id];
      if (buffer.place == Buffer::Place::arena) run_.buffers[id] = arena_.data() + buffer.offset;
      if (buffer.place != Buffer::Place::table) continue;
      run_.buffers[id] = tables_.emplace_back(buffer.bytes()).data();
      if (buffer.data) std::copy(buffer.data->begin(), buffer.data->end(), run_.buffers[id]);
    }
  }

  std::vector<StepRunner> prepare(const Step& step, bool measure) {
    std::vector<StepRunner> runners;
    const auto add_kernel = [&](const Kernel& kernel) {
      runners.push_back(kernel_runner(kernel, plan_.buffers, run_.pool.size(), measure));
    };
    const auto custom = [this, &step](Run& run) {
      call_custom(
          plan_, step, false, [&](BufferId buffer) { return run.buffers[buffer]; }, nullptr);
    };
    std::visit(
        Overloaded{
            add_kernel,
            [&](const LibraryFft& fft) {
              for (const Kernel& kernel : transform_kernels(fft, plan_.buffers)) add_kernel(kernel);
            },
            [&](const OperationStep& call) { runners.push_back(step_code_for(call.op)->prepare(call, plan_.buffers)); },
            [&](const FusedStep& fused) {
              runners.push_back(step_code_for(fused.op)->prepare_fused(fused, plan_.buffers, run_.pool.size()));
            },
            [&](const CustomStep&) { runners.push_back({custom}); },
            [&](const LoopStep& loop) { runners.push_back(loop_runner(step, loop)); }},
        step.work);
    for (const StepRunner& runner : runners) reserve_scratch(runner.scratch_bytes);
    return runners;
  }

  StepRunner loop_runner(const Step& step, const LoopStep& loop) {
    Executable& body = *bodies_.emplace_back(make_executable(*loop.body, run_.pool, for_body(options_)));
    return {[this, &step, &body](Run& run) {
      const LoopMemory memory{
          [&](BufferId id) { return span_of(run.buffers[id], plan_.buffers[id].bytes()); },
          [](DeviceSpan from, DeviceSpan to) { std::copy_n(pointer_to(from), from.bytes(), pointer_to(to)); },
          [](DeviceSpan number) { return *reinterpret_cast<const double*>(pointer_to(number)); }};
      run_loop(plan_, step, body, memory, {}, options_.watch);
    }};
  }

  void reserve_scratch(std::size_t bytes) {
    if (bytes <= scratch_.size()) return;
    scratch_ = {};
    scratch_ = HostBuffer(bytes);
    run_.scratch = scratch_.data();
    // FFTW also transforms the unused rows of a short tile.
    std::memset(run_.scratch, 0, bytes);
  }

  void bind(const Bindings& bindings) {
    for (std::size_t id = 0; id < plan_.buffers.size(); ++id) {
      const Buffer& buffer = plan_.buffers[id];
      if (buffer.place == Buffer::Place::input) run_.buffers[id] = pointer_to(bindings.inputs.at(buffer.slot));
      if (buffer.place == Buffer::Place::output) run_.buffers[id] = pointer_to(bindings.outputs.at(buffer.slot));
    }
  }

  void run_step(const std::vector<StepRunner>& step) {
    for (const StepRunner& runner : step) runner.run(run_);
  }

  Plan plan_;
  CompileOptions options_;
  HostBuffer arena_;
  HostBuffer scratch_;
  std::vector<HostBuffer> tables_;
  Run run_;
  std::vector<std::vector<StepRunner>> steps_;
  std::vector<std::unique_ptr<Executable>> bodies_;  // of loops
  std::mutex running_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(Plan plan, ThreadPool& pool, const CompileOptions& options) {
  return std::make_unique<CpuExecutable>(std::move(plan), pool, options);
}

double milliseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace wavefuse::core::cpu
