#include "target/cuda/context.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/error.hpp"
#include "plan/fork_count.hpp"

namespace wavefuse::core::cuda {
namespace {

// Of the thread's context, or zero if that has been destroyed.
unsigned long long current_context_id() {
  unsigned long long id = 0;
  const CUresult status = WAVEFUSE_CALL(driver, cuCtxGetId)(nullptr, &id);
  if (status == CUDA_ERROR_INVALID_CONTEXT || status == CUDA_ERROR_CONTEXT_IS_DESTROYED) return 0;
  check(status, "selecting the GPU");
  return id;
}

}  // namespace

// The driver's calls are used throughout. cudaSetDevice creates a context on any device that it is given, so it cannot
// put back a thread that had none, nor one that had a context of its own.
Context::Context(int device) : forks_(fork_count()) {
  CUdevice card = 0;
  check(WAVEFUSE_CALL(driver, cuDeviceGet)(&card, device), "selecting the GPU");
  // Like the runtime, this holds it until the process ends.
  check(WAVEFUSE_CALL(driver, cuDevicePrimaryCtxRetain)(&handle_, card), "creating the CUDA context");
  const Scope scope(*this);
  check(cudaFree(nullptr), "creating the CUDA context");
  id_ = current_context_id();
}

Context::Scope::Scope(const Context& context) {
  if (fork_count() != context.forks_) {
    throw Error(Fault::running, "CUDA cannot be used in a forked process",
                "load the pipeline after the fork, or start the process with exec or spawn");
  }
  check(WAVEFUSE_CALL(driver, cuCtxGetCurrent)(&callers_.context), "selecting the GPU");
  callers_.displaced =
      callers_.context != context.handle_ && WAVEFUSE_CALL(driver, cuCtxSetCurrent)(context.handle_) == CUDA_SUCCESS;
  const bool current = callers_.displaced || callers_.context == context.handle_;
  if (!current || (context.id_ != 0 && current_context_id() != context.id_)) {
    throw Error(Fault::running, "the GPU was reset after this pipeline was loaded", "load the pipeline again");
  }
}

Context::Scope::Callers::~Callers() {
  if (displaced) WAVEFUSE_CALL(driver, cuCtxSetCurrent)(context);
}

void Context::release(const std::function<void()>& destroy) const noexcept {
  try {
    const Scope scope(*this);
    destroy();
  } catch (const Error&) {  // the context has gone, and the resource with it
    return;
  }
}

Context::Owned<void*> Context::allocate(std::size_t bytes) const {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, std::max<std::size_t>(bytes, 1));
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    std::size_t available = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&available, &total);
    throw Error(Fault::running,
                fmt::format("cudaErrorMemoryAllocation: the GPU is out of memory: {} MiB more are needed, and {} of "
                            "its {} MiB are free",
                            (bytes + (1 << 20) - 1) >> 20, available >> 20, total >> 20),
                "use a smaller input, cap working memory with --memory, or run with --device cpu");
  }
  check(status, "allocating GPU memory");
  return own(memory, cudaFree);
}

Context::Owned<void*> Context::copy_of(ConstHostSpan data) const {
  Owned<void*> memory = allocate(data.size());
  check(cudaMemcpyAsync(memory.get(), data.data(), data.size(), cudaMemcpyHostToDevice, cudaStreamPerThread),
        "uploading a table");
  check(cudaStreamSynchronize(cudaStreamPerThread), "uploading a table");
  return memory;
}

Context::Owned<cudaStream_t> Context::new_stream() const {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return own(stream, cudaStreamDestroy);
}

Context::Owned<cudaEvent_t> Context::new_event(bool timed) const {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming), "creating an event");
  return own(event, cudaEventDestroy);
}

Context::Owned<cufftHandle*> Context::new_fft_plan() const {
  const auto handle = std::make_shared<cufftHandle>();
  check(WAVEFUSE_CALL(cufft, cufftCreate)(handle.get()), "creating a cuFFT plan");
  return own(handle.get(), [handle, destroy = WAVEFUSE_CALL(cufft, cufftDestroy)](cufftHandle*) { destroy(*handle); });
}

double Context::time(cudaStream_t stream, const std::function<void()>& work) const {
  const Owned<cudaEvent_t> start = new_event(true);
  const Owned<cudaEvent_t> stop = new_event(true);
  check(cudaEventRecord(start.get(), stream), "timing");
  work();
  check(cudaEventRecord(stop.get(), stream), "timing");
  check(cudaEventSynchronize(stop.get()), "waiting for the GPU");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "timing");
  return milliseconds;
}

}  // namespace wavefuse::core::cuda
