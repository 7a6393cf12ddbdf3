#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plan/backend.hpp"
#include "target/cuda/codegen/generate.hpp"
#include "target/cuda/context.hpp"

namespace wavefuse::core::cuda {

// Where one run's memory is.
struct Frame {
  std::vector<void*> buffers;  // by BufferId
  void* work_area = nullptr;   // which all steps share
  int lane = 0;                // frames of different lanes may run at once
  std::int64_t slab = 0;       // see SlabRun
  std::int64_t slabs = 1;
};

// Queues one step of a plan.
class Runner {
 public:
  virtual ~Runner() = default;
  virtual void enqueue(const Frame& frame, cudaStream_t stream) = 0;
  virtual std::int64_t work_area_bytes() const { return 0; }
  virtual bool can_be_captured() const { return true; }
};

// Loaded kernels and uploaded tables, which the steps of a plan share.
class Resources {
 public:
  Resources(const Context& context, int arch) : context_(context), arch_(arch) {}

  // Compiles whatever is new, all at once.
  void load(const std::vector<const GeneratedStep*>& steps);
  CUfunction function(const Launch& launch) const;
  // See codegen/device/start.cuh.
  bool starts_kernels_early() const;
  void* table(const std::vector<std::byte>& data);
  std::int64_t table_bytes() const { return table_bytes_; }

  struct FftPlan {
    Context::Owned<cufftHandle*> handle;
    std::int64_t work_bytes = 0;
    // As cuFFT was last told.  Telling it again would slow a small transform.
    cudaStream_t stream = nullptr;
    void* work_area = nullptr;
  };
  FftPlan& fft_plan(const Sizes& geometry) { return fft_plans_[geometry]; }
  const Context& context() const { return context_; }

 private:
  Context context_;
  int arch_;
  std::map<std::string, Context::Owned<CUmodule>> modules_;
  std::map<std::vector<std::byte>, Context::Owned<void*>> tables_;
  std::map<Sizes, FftPlan> fft_plans_;
  std::int64_t table_bytes_ = 0;
};

// The resources, the plan and the step must outlive the runner. A generated step must be loaded already.
std::unique_ptr<Runner> kernel_runner(Resources& resources, const GeneratedStep& step);
std::unique_ptr<Runner> cufft_runner(Resources& resources, const Plan& plan, const LibraryFft& fft);
std::unique_ptr<Runner> custom_runner(const Plan& plan, const Step& step);
std::unique_ptr<Runner> loop_runner(const Plan& plan, const Step& step, Executable& body, const LoopWatch& watch);

}  // namespace wavefuse::core::cuda
