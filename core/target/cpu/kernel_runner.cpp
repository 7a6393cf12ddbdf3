#include <algorithm>
#include <memory>

#include "target/cpu/fft/library_plan.hpp"
#include "target/cpu/fft/vector_fft.hpp"
#include "target/cpu/frame_layout.hpp"
#include "target/cpu/lower_kernel.hpp"

namespace wavefuse::core::cpu {
namespace {

std::function<void(Frame&)> transform_action(const SlotTransform& transform, bool measure) {
  if (transform.work) {
    return [fft = VectorFft(transform.problem), data = transform.input, work = *transform.work](Frame& frame) {
      fft.run(frame.address(data), frame.address(work));
    };
  }
  return [plan = fft_library().plan(transform.problem, measure), input = transform.input,
          output = transform.output](Frame& frame) { plan.run(frame.address(input), frame.address(output)); };
}

class KernelRunner {
 public:
  KernelRunner(const TiledKernel& kernel, std::optional<Kernel::Rounds> rounds, BufferId result, bool measure)
      : rounds_(rounds),
        result_(result),
        layout_(kernel.variable_count + 1, kernel.slots, kernel.slot_bytes),
        before_(compile(kernel.before, kernel.tiling, measure)),
        body_(compile(kernel.body, kernel.tiling, measure)),
        after_(compile(kernel.after, kernel.tiling, measure)) {
    for (const TiledVariable& tiled : kernel.tiling) numbers_.push_back(tiled.number);
    serial_ = {kernel.variable_count, 1};
    if (kernel.accumulates) {
      serial_ = numbers_.back();
      numbers_.pop_back();
    }
  }

  std::int64_t scratch_bytes(int threads) const { return layout_.scratch_bytes(threads, numbers_); }

  void operator()(Run& run) const {
    std::vector<std::byte*> later_rounds;
    if (rounds_) (later_rounds = run.buffers)[rounds_->carried] = run.buffers[result_];
    run.pool.for_each(point_count(numbers_), [&](std::int64_t tile, int worker) {
      Frame& frame = layout_.frame_of(run, worker);
      frame.go_to(tile, numbers_);
      run_tile(frame);
      frame.buffers = later_rounds.data();
      for (std::int64_t round = 1; rounds_ && round < rounds_->count; ++round) run_tile(frame);
    });
  }

 private:
  using Actions = std::vector<std::function<void(Frame&)>>;

  Actions compile(const TileWork& work, const Tiling& tiling, bool measure) {
    Actions actions;
    for (const auto& item : work) {
      if (const auto* nest = std::get_if<Nest>(&item)) {
        actions.emplace_back([runner = layout_.compile(*nest, tiling)](Frame& frame) { runner.run(frame); });
      } else {
        actions.push_back(transform_action(std::get<SlotTransform>(item), measure));
      }
    }
    return actions;
  }

  void run_tile(Frame& frame) const {
    for (const auto& action : before_) action(frame);
    for (std::int64_t turn = 0; turn < serial_.extent; ++turn) {
      frame.at[serial_.id] = turn;
      for (const auto& action : body_) action(frame);
    }
    for (const auto& action : after_) action(frame);
  }

  std::optional<Kernel::Rounds> rounds_;
  BufferId result_;
  FrameLayout layout_;  // `compile` changes it, so it comes before the actions
  Actions before_;
  Actions body_;
  Actions after_;
  Variables numbers_;  // of the tiles that threads share out
  Variable serial_;
};

}  // namespace

StepRunner kernel_runner(Kernel kernel, const std::vector<Buffer>& buffers, int threads, bool measure) {
  const auto [rounds, result] = std::pair(kernel.rounds, kernel.sink.buffer);
  KernelRunner runner(lower_kernel(std::move(kernel), buffers), rounds, result, measure);
  const std::int64_t scratch_bytes = runner.scratch_bytes(threads);
  return {std::move(runner), scratch_bytes};
}

}  // namespace wavefuse::core::cpu
