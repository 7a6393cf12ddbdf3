#include "target/cpu/step_runner.hpp"

namespace wavefuse::core::cpu {
namespace {

Kernel along(int axis, FftKind kind, const Operand& input, const Operand& output, const std::vector<Buffer>& buffers) {
  Kernel kernel;
  Indices from;
  for (int i = 0; i < std::ssize(input.sizes); ++i) {
    const Variable variable{i, input.sizes[i]};
    from.emplace_back(variable);
    if (i != axis) kernel.batch.push_back(variable);
  }
  const Instruction load{code::Load{input.buffer, flatten(from, input.sizes)}, buffers[input.buffer].dtype};
  kernel.phases.push_back({{{axis, input.sizes[axis]}}, {load}, 0, Transform{kind, {0}, output.sizes[axis]}});

  const Variable result{static_cast<int>(input.sizes.size()), output.sizes[axis]};
  Indices to = from;
  to[axis] = result;
  const Instruction read{code::Read{0, {result}}, buffers[output.buffer].dtype};
  kernel.sink = {{result}, {}, {read}, output.buffer, {{flatten(to, output.sizes), 0}}};
  return kernel;
}

}  // namespace

std::vector<Kernel> transform_kernels(const LibraryFft& fft, const std::vector<Buffer>& buffers) {
  const bool forward = fft.kind == FftKind::forward || fft.kind == FftKind::real_forward;
  const bool last_axis_last = fft.kind == FftKind::real_inverse;
  const Operand& spectrum = last_axis_last ? fft.input : fft.output;

  std::vector<Kernel> kernels;
  for (std::size_t i = 0; i + 1 < fft.axes.size(); ++i) {
    kernels.push_back(along(fft.axes[i], forward ? FftKind::forward : FftKind::inverse, spectrum, spectrum, buffers));
  }
  kernels.insert(last_axis_last ? kernels.end() : kernels.begin(),
                 along(fft.axes.back(), fft.kind, fft.input, fft.output, buffers));
  return kernels;
}

}  // namespace wavefuse::core::cpu
