// Each kind of step, made ready to run.
#pragma once

#include <functional>

#include "plan/plan.hpp"
#include "target/cpu/strips/strip.hpp"
#include "target/cpu/thread_pool.hpp"

namespace wavefuse::core::cpu {

// What one run works with.
struct Run {
  ThreadPool& pool;
  std::vector<std::byte*> buffers;
  std::vector<Frame> frames;  // by worker
  std::byte* scratch = nullptr;
};

struct StepRunner {
  std::function<void(Run& run)> run;
  std::int64_t scratch_bytes = 0;  // it holds leftovers of other steps, or zeros
};

StepRunner kernel_runner(Kernel kernel, const std::vector<Buffer>& buffers, int threads, bool measure);

// An operation that runs as a step of its own. The file steps/NAME.cpp defines NAME_step for the operation NAME, and
// the build lists the files.
struct StepCode {
  StepRunner (*prepare)(const OperationStep& step, const std::vector<Buffer>& buffers);
  // For an operation that could be lowered instead: whether this is the faster. Null means always.
  bool (*suits)(const NodeView& view);
  // In place of `prepare`, if it takes in the maps and views around it.
  StepRunner (*prepare_fused)(const FusedStep& step, const std::vector<Buffer>& buffers, int threads) = nullptr;
};

#define WAVEFUSE_STEP(name) extern const StepCode name##_step;
#include "cpu_steps.inc"
#undef WAVEFUSE_STEP

// Null if there is none.
const StepCode* step_code_for(const Operation& op);

// One kernel for each axis. Going through tiles shares the rows among threads, turns strided axes into dense ones, and
// frees FFTW from the alignment of the caller's buffers.
std::vector<Kernel> transform_kernels(const LibraryFft& fft, const std::vector<Buffer>& buffers);

}  // namespace wavefuse::core::cpu
