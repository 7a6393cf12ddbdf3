// A row is the last convolved axis with all that follows it, as real numbers. Each row of the result sums shifted rows
// of the signal, and a stretch of it stays in registers through all of the taps.
#include <array>
#include <span>

#include "ir/ops/convolve.hpp"
#include "target/cpu/convolution/convolution.hpp"
#include "target/cpu/steps/shares.hpp"
#include "target/cpu/steps/vectors.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

constexpr std::int64_t row_segment = 8192;

struct RowShape {
  std::int64_t samples;
  std::int64_t taps;
  std::int64_t shift;  // from one tap to the next
};

// A row of the signal, and the row of taps that it meets.
template <class T>
struct RowPair {
  const T* samples;
  const T* taps;
};

constexpr int stretch_vectors = 8;

template <class T>
void sum_stretch(RowShape shape, std::span<const RowPair<T>> pairs, std::int64_t first, T* results) {
  std::array<Vector<T>, stretch_vectors> sums{};
  for (const RowPair<T>& pair : pairs) {
    for (std::int64_t tap = 0; tap < shape.taps; ++tap) {
#pragma GCC unroll 8
      for (int i = 0; i < stretch_vectors; ++i) {
        Vector<T> x;
        x.load(pair.samples + first - tap * shape.shift + i * Vector<T>::lanes);
        sums[i].value += x.value * pair.taps[tap];
      }
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < stretch_vectors; ++i) sums[i].store(results + first + i * Vector<T>::lanes);
}

// Near the ends, where some taps meet no sample.
template <class T>
void sum_clipped(RowShape shape, std::span<const RowPair<T>> pairs, Range range, T* results) {
  if (range.empty()) return;
  std::fill(results + range.begin, results + range.end, T{0});
  for (const RowPair<T>& pair : pairs) {
    for (std::int64_t tap = 0, delay = 0; tap < shape.taps; ++tap, delay += shape.shift) {
      const Range met = overlap(range, {delay, delay + shape.samples});
      const T weight = pair.taps[tap];
      WAVEFUSE_INDEPENDENT
      for (std::int64_t i = met.begin; i < met.end; ++i) results[i] += pair.samples[i - delay] * weight;
    }
  }
}

template <class T>
void sum_rows(RowShape shape, std::span<const RowPair<T>> pairs, Range range, T* results) {
  constexpr std::int64_t stretch = stretch_vectors * Vector<T>::lanes;
  const Range inside = overlap(range, {(shape.taps - 1) * shape.shift, shape.samples});
  if (inside.size() < stretch) return sum_clipped(shape, pairs, range, results);
  sum_clipped(shape, pairs, {range.begin, inside.begin}, results);
  for (std::int64_t first = inside.begin; first < inside.end; first += stretch)
    sum_stretch(shape, pairs, std::min(first, inside.end - stretch), results);
  sum_clipped(shape, pairs, {inside.end, range.end}, results);
}

template <class T>
StepRunner direct_convolution_of(const OperationStep& step, int parts) {
  const int last = std::ranges::max(step.op.as<op::Convolve>()->axes);
  const Sizes& signal = step.inputs[0].sizes;
  const Sizes& taps = step.inputs[1].sizes;
  const Sizes signal_strides = dense_strides(signal);
  const Sizes tap_strides = dense_strides(taps);
  const std::int64_t shift = signal_strides[last] * parts;
  const RowShape shape{signal[last] * shift, taps[last], shift};
  const std::int64_t length = step.outputs[0].sizes[last] * shift;
  const std::int64_t segments = ceil_div(length, row_segment);
  const Shares shares(element_count(step.outputs[0].sizes) * parts / length * segments, std::min(length, row_segment),
                      element_count(taps) / taps[last] * std::int64_t{sizeof(RowPair<T>)});

  return shares.runner([=, sum = fastest<sum_rows<T>>()](Run& run, std::int64_t item, void* work) {
    auto* pairs = static_cast<RowPair<T>*>(work);
    pairs[0] = {data_of<T>(run, step.inputs[0]), data_of<T>(run, step.inputs[1])};
    std::int64_t count = 1;
    std::int64_t row = item / segments;
    for (int axis = last; axis-- > 0; row /= step.outputs[0].sizes[axis]) {
      const std::int64_t place = row % step.outputs[0].sizes[axis];
      const Range met = overlap({0, taps[axis]}, {place - signal[axis] + 1, place + 1});
      // From the end, so that each pair is read before it is replaced.
      for (std::int64_t i = count * met.size(); i-- > 0;) {
        const std::int64_t tap = met.begin + i / count;
        pairs[i] = {pairs[i % count].samples + (place - tap) * signal_strides[axis] * parts,
                    pairs[i % count].taps + tap * tap_strides[axis]};
      }
      count *= met.size();
    }
    const std::int64_t first = item % segments * row_segment;
    sum(shape, {pairs, pairs + count}, {first, std::min(first + row_segment, length)},
        data_of<T>(run, step.outputs[0]) + item / segments * length);
  });
}

}  // namespace

StepRunner direct_convolution(const OperationStep& step, DType dtype) {
  return with_floating_part(dtype, [&]<class T>(T) { return direct_convolution_of<T>(step, part_count(dtype)); });
}

}  // namespace wavefuse::core::cpu
