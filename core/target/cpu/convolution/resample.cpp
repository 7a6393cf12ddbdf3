// Resampling along one axis. The taps are sorted by phase, so that each result is one dense product with the samples.
#include <array>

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

Range samples_for(const Resampling& plan, Range results) {
  return {results.begin * plan.down / plan.up - (plan.terms - 1), (results.end - 1) * plan.down / plan.up + 1};
}

// Calls visit(result, its phase, where its samples start among all that are read).
void for_each_result(const Resampling& plan, Range results, const auto& visit) {
  const std::int64_t whole_step = plan.down / plan.up;
  const std::int64_t phase_step = plan.down % plan.up;
  std::int64_t phase = results.begin * plan.down % plan.up;
  for (std::int64_t i = results.begin, start = 0; i < results.end; ++i) {
    visit(i, phase, start);
    const bool carries = (phase += phase_step) >= plan.up;
    phase -= carries ? plan.up : 0;
    start += whole_step + (carries ? 1 : 0);
  }
}

// Some results of one lane. `window` gets a dense copy of the samples that they read.
template <class T>
void resample_lane(Resampling plan, const T* phases, const T* samples, T* results, Range wanted, std::int64_t /*width*/,
                   T* window) {
  const Range read = samples_for(plan, wanted);
  std::fill_n(window, read.size(), T{0});
  for (std::int64_t i = std::max<std::int64_t>(read.begin, 0); i < std::min(read.end, plan.samples); ++i)
    window[i - read.begin] = samples[i * plan.lanes];

  for_each_result(plan, wanted, [&](std::int64_t result, std::int64_t phase, std::int64_t start) {
    Vector<T> sum{};
    for (std::int64_t term = 0; term < plan.terms; term += Vector<T>::lanes) {
      Vector<T> x;
      Vector<T> h;
      x.load(window + start + term);
      h.load(phases + phase * plan.terms + term);
      sum.value += x.value * h.value;
    }
    T total = (sum.value[0] + sum.value[2]) + (sum.value[1] + sum.value[3]);
    if constexpr (Vector<T>::lanes == 8) total += (sum.value[4] + sum.value[6]) + (sum.value[5] + sum.value[7]);
    results[result * plan.lanes] = total;
  });
}

template <class T>
constexpr std::int64_t group_lanes = 4 * Vector<T>::lanes;

// The same for neighbouring lanes, a whole group or the last `width`, which then share each tap.
template <class T>
void resample_group(Resampling plan, const T* phases, const T* samples, T* results, Range wanted, std::int64_t width,
                    T* window) {
  constexpr std::int64_t terms_at_once = 64;  // few enough to keep the error small
  constexpr std::int64_t pitch = group_lanes<T>;
  const auto copy = [width](const T* from, T* to) {
    width == pitch ? std::memcpy(to, from, pitch * sizeof(T)) : std::memcpy(to, from, width * sizeof(T));
  };
  const Range read = samples_for(plan, wanted);
  if (width < pitch || read.begin < 0 || read.end > plan.samples) std::fill_n(window, read.size() * pitch, T{0});
  for (std::int64_t i = std::max<std::int64_t>(read.begin, 0); i < std::min(read.end, plan.samples); ++i)
    copy(samples + i * plan.lanes, window + (i - read.begin) * pitch);

  for_each_result(plan, wanted, [&](std::int64_t result, std::int64_t phase, std::int64_t start) {
    std::array<Vector<T>, 4> totals{};
    for (std::int64_t first = 0; first < plan.terms; first += terms_at_once) {
      std::array<Vector<T>, 4> sums{};
      for (std::int64_t term = first; term < std::min(first + terms_at_once, plan.terms); ++term) {
#pragma GCC unroll 4
        for (std::int64_t i = 0; i < 4; ++i) {
          Vector<T> x;
          x.load(window + (start + term) * pitch + i * Vector<T>::lanes);
          sums[i].value += x.value * phases[phase * plan.terms + term];
        }
      }
      for (int i = 0; i < 4; ++i) totals[i].value += sums[i].value;
    }
    copy(reinterpret_cast<const T*>(totals.data()), results + result * plan.lanes);
  });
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
  constexpr std::int64_t most_grouped_terms = 4096;  // the memory plan does not count a window
  const std::int64_t width = plan.lanes > Vector<T>::lanes && plan.terms <= most_grouped_terms ? group_lanes<T> : 1;
  const std::int64_t wanted = std::max(4096 / width, 4 * plan.terms);  // samples of each lane in a window
  const std::int64_t segment = std::clamp<std::int64_t>(wanted * plan.up / plan.down, 1, 1 << 16);
  const std::int64_t segments = ceil_div(length, segment);
  const Shares shares(outer * segments, segment * plan.lanes,
                      (wanted + plan.terms + 1) * width * std::int64_t{sizeof(T)});

  const std::int64_t table_at = shares.scratch_bytes();
  const auto resample = width > 1 ? fastest<resample_group<T>>() : fastest<resample_lane<T>>();
  const StepRunner all = shares.runner([=](Run& run, std::int64_t item, void* window) {
    const std::int64_t row = item / segments;
    const std::int64_t first = item % segments * segment;
    for (std::int64_t lane = 0; lane < plan.lanes; lane += width) {
      resample(plan, reinterpret_cast<const T*>(run.scratch + table_at),
               data_of<T>(run, step.inputs[0]) + row * plan.samples * plan.lanes + lane,
               data_of<T>(run, step.outputs[0]) + row * length * plan.lanes + lane,
               {first, std::min(first + segment, length)}, std::min(width, plan.lanes - lane), static_cast<T*>(window));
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
