#include "ir/ops/convolve.hpp"

#include "target/cpu/convolution/convolution.hpp"

namespace wavefuse::core::cpu {
namespace {

bool changes_rate(const op::Convolve& convolve) { return convolve.up > 1 || convolve.down > 1; }

StepRunner convolution_runner(const OperationStep& step, const std::vector<Buffer>& buffers) {
  const DType dtype = buffers[step.outputs[0].buffer].dtype;
  return changes_rate(*step.op.as<op::Convolve>()) ? resampler(step, dtype) : direct_convolution(step, dtype);
}

bool convolution_suits(const NodeView& view) {
  constexpr std::int64_t most_taps = 1 << 20;  // and the largest factors, so that positions cannot overflow
  const auto& convolve = *view.node.as<op::Convolve>();
  const Node& taps = view.arg(1);
  std::int64_t span = 1;
  for (const int axis : convolve.axes) span *= length_of(taps, axis);
  return !is_complex(taps.dtype) && count_of(taps) == span && std::max({span, convolve.up, convolve.down}) <= most_taps;
}

}  // namespace

const StepCode convolve_step{convolution_runner, convolution_suits};

}  // namespace wavefuse::core::cpu
