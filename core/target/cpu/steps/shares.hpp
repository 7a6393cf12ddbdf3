// Shares a step's items among the threads, each of which has its own part of the step's scratch memory.
#pragma once

#include <algorithm>

#include "target/cpu/step_runner.hpp"

namespace wavefuse::core::cpu {

template <class T>
T* data_of(const Run& run, const Operand& operand) {
  return reinterpret_cast<T*>(run.buffers[operand.buffer]);
}

class Shares {
 public:
  // `item_cost` is in elements, roughly.
  Shares(std::int64_t items, std::int64_t item_cost, std::int64_t work_bytes)
      : items_(items), work_bytes_(ceil_div(work_bytes, cache_line) * cache_line) {
    const std::int64_t worthwhile = ceil_div(items, ceil_div(least_share, item_cost));
    const std::int64_t affordable = std::max<std::int64_t>(most_bytes / std::max(work_bytes_, cache_line), 1);
    tasks_ = std::min({worthwhile, affordable, most_tasks});
  }

  std::int64_t scratch_bytes() const { return tasks_ * work_bytes_; }

  // Calls work(run, item, its scratch memory) for each item.
  template <class Work>
  StepRunner runner(Work work) const {
    return {[*this, work](Run& run) {
              run.pool.for_each(tasks_, [&](std::int64_t task, int worker) {
                void* own = run.scratch + worker * work_bytes_;
                for (std::int64_t item = start_of(task); item < start_of(task + 1); ++item) work(run, item, own);
              });
            },
            scratch_bytes()};
  }

 private:
  static constexpr std::int64_t cache_line = 64;
  static constexpr std::int64_t least_share = 1 << 15;
  static constexpr std::int64_t most_tasks = 256;
  static constexpr std::int64_t most_bytes = 1 << 28;  // of scratch memory, unless one worker needs more

  std::int64_t start_of(std::int64_t task) const { return items_ / tasks_ * task + std::min(task, items_ % tasks_); }

  std::int64_t items_;
  std::int64_t work_bytes_;
  std::int64_t tasks_;
};

}  // namespace wavefuse::core::cpu
