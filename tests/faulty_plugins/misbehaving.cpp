// Stages that load well, and then go wrong while they run.
#include <dlfcn.h>

#include <csignal>

#include "wavefuse/sdk.hpp"

using namespace wavefuse::sdk;

namespace {

template <class T>
void scale(const HostCall& call, T factor) {
  const auto input = call.input<T>();
  const auto output = call.output<T>();
  for (std::int64_t i = 0; i < std::ssize(input); ++i) output[i] = factor * input[i];
}

struct Disagreeing {
  static constexpr auto doc = "Doubles in single precision, and triples in double.";
  void host(const HostCall& call) const { call.dtype() == DType::float32 ? scale(call, 2.F) : scale(call, 3.); }
  Array operator()(Array x) const { return custom(*this, x, x.dtype()); }
};

struct SingleOnly {
  static constexpr auto doc = "Doubles, in single precision only.";
  void host(const HostCall& call) const { scale(call, 2.F); }
  Array operator()(Array x) const { return custom(*this, cast(x, DType::float32), DType::float32); }
};

struct CudaOnly {
  static constexpr auto doc = "Has no host code, and leaves its result unwritten.";
  void cuda(const DeviceCall&) const {}
  Array operator()(Array x) const { return custom(*this, x, x.dtype()); }
};

// It goes through the driver, so that building it needs no nvcc.
struct Trap {
  static constexpr auto doc = "Launches a kernel that traps, which spoils the CUDA context.";
  void cuda(const DeviceCall& call) const {
    constexpr auto ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry crash() { trap; }\n";
    void* module = nullptr;
    void* kernel = nullptr;
    void* const none = nullptr;
    driver("cuModuleLoadData", &module, ptx);
    driver("cuModuleGetFunction", &kernel, module, "crash");
    driver("cuLaunchKernel", kernel, 1U, 1U, 1U, 1U, 1U, 1U, 0U, call.stream(), none, none);
  }
  Array operator()(Array x) const { return custom(*this, x, x.dtype()); }

  template <class... Arguments>
  static void driver(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
    if (const int code = function(arguments...)) fail(text(name, " gave ", code));
  }
};

struct Interrupt {
  int signal;
  void host(const HostCall&) const {
    if (signal != 0) std::raise(signal);
    fail("the kernel gave up");
  }
};
struct GiveUp {
  static constexpr auto doc = "Fails while running, after raising a signal if one is given.";
  Param<int> signal{"signal", 0, "Its number."};
  Array operator()(Array x) const { return custom(Interrupt{signal}, x, x.dtype()); }
};

}  // namespace

WAVEFUSE_PLUGIN(stage<Disagreeing>("disagreeing"), stage<SingleOnly>("single_only"), stage<CudaOnly>("cuda_only"),
                stage<Trap>("trap"), stage<GiveUp>("give_up"))
