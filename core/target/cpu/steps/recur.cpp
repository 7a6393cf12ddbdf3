#include "target/cpu/step_runner.hpp"
#include "target/serial/recurrence.hpp"

namespace wavefuse::core::cpu {
namespace {

StepRunner recur_runner(const OperationStep& step, const std::vector<Buffer>& buffers) {
  return {[recurrence = SerialRecurrence(step, buffers)](Run& run) {
    const std::int64_t rows = recurrence.rows();
    const std::int64_t shares = std::min<std::int64_t>(rows, std::int64_t{4} * run.pool.size());
    run.pool.for_each(shares, [&](std::int64_t share, int /*worker*/) {
      recurrence.run({rows * share / shares, rows * (share + 1) / shares},
                     [&](BufferId id) { return run.buffers[id]; });
    });
  }};
}

}  // namespace

const StepCode recur_step{recur_runner, nullptr};

}  // namespace wavefuse::core::cpu
