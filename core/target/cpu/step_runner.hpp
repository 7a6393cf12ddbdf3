// Each kind of step, made ready to run.
#pragma once

#include <functional>

#include "cpu/strip.hpp"
#include "cpu/thread_pool.hpp"
#include "plan/plan.hpp"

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
StepRunner scan_runner(const ScanStep& step, const std::vector<Buffer>& buffers);
StepRunner scatter_runner(const ScatterStep& step, const std::vector<Buffer>& buffers);

// One kernel for each axis. Going through tiles shares the rows among threads, turns strided axes into dense ones, and
// frees FFTW from the alignment of the caller's buffers.
std::vector<Kernel> transform_kernels(const LibraryFft& fft, const std::vector<Buffer>& buffers);

}  // namespace wavefuse::core::cpu
