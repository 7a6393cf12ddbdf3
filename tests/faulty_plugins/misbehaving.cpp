// Stages that load well, and then go wrong while they run.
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
                stage<GiveUp>("give_up"))
