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

  std::int64_t reach() const { return (taps - 1) * shift; }
};

// A row of the signal, and the row of taps that it meets.
template <class T>
struct RowPair {
  const T* samples;
  const T* taps;
};

constexpr int stretch_vectors = 8;
template <class T>
constexpr std::int64_t stretch = stretch_vectors* Vector<T>::lanes;
constexpr std::int64_t longest_copied_reach = 128;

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

// The same for a short reach, from copies with zeros around them. `work` has room for a pair and a copy for each pair.
template <class T>
void sum_copies(RowShape shape, std::span<const RowPair<T>> pairs, Range range, T* results, RowPair<T>* work) {
  const std::int64_t pitch = shape.reach() + stretch<T>;
  T* const copies = reinterpret_cast<T*>(work + pairs.size());
  for (std::int64_t first = range.begin; first < range.end; first += stretch<T>) {
    const Range met = overlap({first - shape.reach(), first + stretch<T>}, {0, shape.samples});
    std::fill_n(copies, pairs.size() * pitch, T{0});
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      T* const at_first = copies + i * pitch + shape.reach();
      std::copy_n(pairs[i].samples + met.begin, met.size(), at_first + (met.begin - first));
      work[i] = {at_first, pairs[i].taps};
    }
    std::array<T, stretch<T>> sums;
    sum_stretch<T>(shape, {work, pairs.size()}, 0, sums.data());
    std::copy_n(sums.begin(), std::min(stretch<T>, range.end - first), results + first);
  }
}

template <class T>
void sum_rows(RowShape shape, std::span<RowPair<T>> pairs, Range range, T* results) {
  const auto sum_ends = [&](Range part) {
    if (shape.reach() > longest_copied_reach) return sum_clipped<T>(shape, pairs, part, results);
    sum_copies<T>(shape, pairs, part, results, pairs.data() + pairs.size());
  };
  const Range inside = overlap(range, {shape.reach(), shape.samples});
  if (inside.size() < stretch<T>) return sum_ends(range);
  sum_ends({range.begin, inside.begin});
  for (std::int64_t first = inside.begin; first < inside.end; first += stretch<T>)
    sum_stretch<T>(shape, pairs, std::min(first, inside.end - stretch<T>), results);
  sum_ends({inside.end, range.end});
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
  const std::int64_t pair_bytes =
      2 * sizeof(RowPair<T>) + (std::min(shape.reach(), longest_copied_reach) + stretch<T>)*sizeof(T);
  const Shares shares(element_count(step.outputs[0].sizes) * parts / length * segments, std::min(length, row_segment),
                      element_count(taps) / taps[last] * pair_bytes);

  return shares.runner([=, sum = fastest<sum_rows<T>>()](Run& run, std::int64_t item, void* work) {
    auto* pairs = static_cast<RowPair<T>*>(work);
    pairs[0] = {data_of<T>(run, step.inputs[0]), data_of<T>(run, step.inputs[1])};
    std::int64_t count = 1;
    std::int64_t row = item / segments;
    for (int axis = last; axis-- > 0; row /= step.outputs[0].sizes[axis]) {
      const std::int64_t place = row % step.outputs[0].sizes[axis];
      const Range met = overlap({0, taps[axis]}, {place - signal[axis] + 1, place + 1});
      // From the end, so that each pair is read before it is replaced.
      for (std::int64_t tap = met.end; tap-- > met.begin;) {
        for (std::int64_t i = 0; i < count; ++i) {
          pairs[(tap - met.begin) * count + i] = {pairs[i].samples + (place - tap) * signal_strides[axis] * parts,
                                                  pairs[i].taps + tap * tap_strides[axis]};
        }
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
