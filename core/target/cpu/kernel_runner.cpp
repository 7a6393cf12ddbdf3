#include <algorithm>
#include <memory>

#include "target/cpu/fft/library_plan.hpp"
#include "target/cpu/fft/vector_fft.hpp"
#include "target/cpu/lower_kernel.hpp"
#include "target/cpu/step_runner.hpp"
#include "target/cpu/strips/nest_runner.hpp"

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
        before_(compile(kernel.before, kernel.tiling, measure)),
        body_(compile(kernel.body, kernel.tiling, measure)),
        after_(compile(kernel.after, kernel.tiling, measure)),
        variable_count_(kernel.variable_count + 1),
        slot_bytes_(kernel.slot_bytes),
        worker_bytes_(ceil_div(register_bytes_ + kernel.slots * kernel.slot_bytes, 256) * 256) {
    for (const TiledVariable& tiled : kernel.tiling) numbers_.push_back(tiled.number);
    serial_ = {kernel.variable_count, 1};
    if (kernel.accumulates) {
      serial_ = numbers_.back();
      numbers_.pop_back();
    }
  }

  std::int64_t scratch_bytes(int threads) const {
    return worker_bytes_ * std::min<std::int64_t>(threads, point_count(numbers_));
  }

  void operator()(Run& run) const {
    std::vector<std::byte*> later_rounds;
    if (rounds_) (later_rounds = run.buffers)[rounds_->carried] = run.buffers[result_];
    run.pool.for_each(point_count(numbers_), [&](std::int64_t tile, int worker) {
      Frame& frame = run.frames[worker];
      if (frame.at.size() < variable_count_) frame.at.resize(variable_count_ + false_sharing_margin);
      if (frame.values.size() < value_count_) frame.values.resize(value_count_ + false_sharing_margin);
      frame.buffers = run.buffers.data();
      frame.registers = run.scratch + worker * worker_bytes_;
      frame.slots = frame.registers + register_bytes_;
      frame.slot_bytes = slot_bytes_;
      run_tile(tile, frame);
      frame.buffers = later_rounds.data();
      for (std::int64_t round = 1; rounds_ && round < rounds_->count; ++round) run_tile(tile, frame);
    });
  }

 private:
  using Actions = std::vector<std::function<void(Frame&)>>;
  static constexpr std::size_t false_sharing_margin = 16;

  Actions compile(const TileWork& work, const Tiling& tiling, bool measure) {
    Actions actions;
    for (const auto& item : work) {
      if (const auto* nest = std::get_if<Nest>(&item)) {
        NestRunner runner(*nest, tiling);
        register_bytes_ = std::max(register_bytes_, runner.program().register_bytes());
        value_count_ = std::max(value_count_, runner.program().value_count());
        actions.emplace_back([runner = std::move(runner)](Frame& frame) { runner.run(frame); });
      } else {
        actions.push_back(transform_action(std::get<SlotTransform>(item), measure));
      }
    }
    return actions;
  }

  void run_tile(std::int64_t tile, Frame& frame) const {
    for (auto number = numbers_.rbegin(); number != numbers_.rend(); ++number) {
      frame.at[number->id] = tile % number->extent;
      tile /= number->extent;
    }
    for (const auto& action : before_) action(frame);
    for (std::int64_t turn = 0; turn < serial_.extent; ++turn) {
      frame.at[serial_.id] = turn;
      for (const auto& action : body_) action(frame);
    }
    for (const auto& action : after_) action(frame);
  }

  std::optional<Kernel::Rounds> rounds_;
  BufferId result_;
  // `compile` raises these two, so they come before the actions.
  std::int64_t register_bytes_ = 0;
  std::size_t value_count_ = 0;
  Actions before_;
  Actions body_;
  Actions after_;
  std::size_t variable_count_;
  std::int64_t slot_bytes_;
  std::int64_t worker_bytes_;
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
