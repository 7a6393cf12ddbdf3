// A host program's CUDA context is as it was after every call.
#ifdef WAVEFUSE_WITH_CUDA
#include <cuda.h>
#include <dlfcn.h>

#include <thread>

#include "main/gpu_cases.hpp"
#include "usage.hpp"
#include "wavefuse/pipeline.hpp"

namespace {

template <class... Arguments>
void driver(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  REQUIRE(reinterpret_cast<CUresult (*)(Arguments...)>(dlsym(library, name))(arguments...) == CUDA_SUCCESS);
}

CUcontext current_context() {
  CUcontext context = nullptr;
  driver("cuCtxGetCurrent", &context);
  return context;
}

void add_one_on(int gpu) {
  const wavefuse::Plan plan =
      wavefuse::Pipeline::from_text("{inputs: {x: {values: [3]}}, stages: [expr: _ + 1], outputs: {y}}",
                                    {.device = "cuda:" + std::to_string(gpu)})
          .plan();
  float result = 0;
  plan.run_on_host({nullptr}, {&result});
  CHECK(result == 4);
}

}  // namespace

GPU_TEST_CASE("a thread that has no context is left with none, whichever GPU it asks for") {
  int count = 0;
  cudaGetDeviceCount(&count);
  std::thread([&] {
    add_one_on(count - 1);
    CHECK(current_context() == nullptr);
  }).join();
}

GPU_TEST_CASE("a context of the caller's own is current again afterwards") {
  driver("cuInit", 0U);
  std::thread([] {
    CUcontext own = nullptr;
    driver("cuCtxCreate_v2", &own, 0U, CUdevice{0});
    add_one_on(0);
    CHECK(current_context() == own);
    driver("cuCtxDestroy_v2", own);
  }).join();
}
#endif
