// Resampling along one axis. The taps are sorted by phase, so that each result is one dense product with the samples.
#include "ir/ops/convolve.hpp"
#include "target/cpu/convolution/convolution.hpp"
#include "target/cpu/steps/shares.hpp"
#include "target/cpu/steps/vectors.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

// A lane is one real sequence of an array of shape (outer, length, lanes).
struct Resampling {
  std::int64_t up;
  std::int64_t down;
  std::int64_t taps;
  std::int64_t terms;  // of a phase, in whole vectors
  std::int64_t samples;
  std::int64_t lanes;
};

// Each phase runs backwards in time.
template <class T>
void sort_by_phase(const Resampling& plan, const T* taps, T* phases) {
  std::fill_n(phases, plan.up * plan.terms, T{0});
  for (std::int64_t term = 0; term * plan.up < plan.taps; ++term) {
    for (std::int64_t phase = 0; phase < std::min(plan.up, plan.taps - term * plan.up); ++phase)
      phases[(phase + 1) * plan.terms - 1 - term] = taps[term * plan.up + phase];
  }
}

// Results `first` to `first + count` of one lane. `window` gets a dense copy of the samples that they read.
template <class T>
void resample_lane(Resampling plan, const T* phases, const T* samples, T* results, std::int64_t first,
                   std::int64_t count, T* window) {
  const std::int64_t start = first * plan.down / plan.up - (plan.terms - 1);
  const std::int64_t end = (first + count - 1) * plan.down / plan.up + 1;
  std::fill(window, window + (end - start), T{0});
  for (std::int64_t i = std::max<std::int64_t>(start, 0); i < std::min(end, plan.samples); ++i)
    window[i - start] = samples[i * plan.lanes];

  const std::int64_t whole_step = plan.down / plan.up;
  const std::int64_t phase_step = plan.down % plan.up;
  std::int64_t phase = first * plan.down % plan.up;
  for (std::int64_t i = first; i < first + count; ++i) {
    Vector<T> sum{};
    for (std::int64_t term = 0; term < plan.terms; term += Vector<T>::lanes) {
      Vector<T> x;
      Vector<T> h;
      x.load(window + term);
      h.load(phases + phase * plan.terms + term);
      sum.value += x.value * h.value;
    }
    T total = (sum.value[0] + sum.value[2]) + (sum.value[1] + sum.value[3]);
    if constexpr (Vector<T>::lanes == 8) total += (sum.value[4] + sum.value[6]) + (sum.value[5] + sum.value[7]);
    results[i * plan.lanes] = total;
    const bool carries = (phase += phase_step) >= plan.up;
    phase -= carries ? plan.up : 0;
    window += whole_step + (carries ? 1 : 0);
  }
}

template <class T>
StepRunner resampler_of(const OperationStep& step, int parts) {
  const auto& convolve = *step.op.as<op::Convolve>();
  const int axis = convolve.axes.front();
  const std::int64_t taps = step.inputs[1].sizes[axis];
  const Resampling plan{convolve.up,
                        convolve.down,
                        taps,
                        ceil_div(ceil_div(taps, convolve.up), Vector<T>::lanes) * Vector<T>::lanes,
                        step.inputs[0].sizes[axis],
                        dense_strides(step.inputs[0].sizes)[axis] * parts};
  const std::int64_t length = step.outputs[0].sizes[axis];
  const std::int64_t outer = element_count(step.outputs[0].sizes) * parts / length / plan.lanes;
  const std::int64_t wanted = std::max<std::int64_t>(4096, 4 * plan.terms);  // samples in a window
  const std::int64_t segment = std::clamp<std::int64_t>(wanted * plan.up / plan.down, 1, 1 << 16);
  const std::int64_t segments = ceil_div(length, segment);
  const Shares shares(outer * segments, segment * plan.lanes, (wanted + plan.terms + 1) * std::int64_t{sizeof(T)});

  const std::int64_t table_at = shares.scratch_bytes();
  const auto resample = fastest<resample_lane<T>>();
  const StepRunner all = shares.runner([=](Run& run, std::int64_t item, void* window) {
    const std::int64_t row = item / segments;
    const std::int64_t first = item % segments * segment;
    for (std::int64_t lane = 0; lane < plan.lanes; ++lane) {
      resample(plan, reinterpret_cast<const T*>(run.scratch + table_at),
               data_of<T>(run, step.inputs[0]) + row * plan.samples * plan.lanes + lane,
               data_of<T>(run, step.outputs[0]) + row * length * plan.lanes + lane, first,
               std::min(segment, length - first), static_cast<T*>(window));
    }
  });
  return {[=](Run& run) {
            sort_by_phase(plan, data_of<T>(run, step.inputs[1]), reinterpret_cast<T*>(run.scratch + table_at));
            all.run(run);
          },
          table_at + plan.up * plan.terms * std::int64_t{sizeof(T)}};
}

}  // namespace

StepRunner resampler(const OperationStep& step, DType dtype) {
  return with_floating_part(dtype, [&]<class T>(T) { return resampler_of<T>(step, part_count(dtype)); });
}

}  // namespace wavefuse::core::cpu
