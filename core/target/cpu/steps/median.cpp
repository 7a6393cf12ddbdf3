// A box that slides is kept sorted as it moves along its longest side. One that stays is searched by radix selection.
#include "ir/ops/median.hpp"

#include <cstring>

#include "target/cpu/steps/keys.hpp"
#include "target/cpu/steps/shares.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

// The results along the box's longest side.
struct MedianLine {
  Sizes face;  // the offsets of the cells that enter together
  std::int64_t depth;
  std::int64_t stride;
  std::int64_t result_stride;

  std::int64_t cells() const { return std::ssize(face) * depth; }
};

template <class T>
void load_box(const MedianLine& line, const T* first, Key<T>* keys) {
  for (const std::int64_t offset : line.face) {
    for (std::int64_t i = 0; i < line.depth; ++i) *keys++ = key_of(first[offset + i * line.stride]);
  }
}

template <class T>
T middle_of(Key<T> lower, Key<T> upper, Key<T> largest, std::int64_t cells) {
  if (std::isnan(value_of_key<T>(largest))) return value_of_key<T>(largest);
  return cells % 2 == 1 ? value_of_key<T>(upper) : (value_of_key<T>(lower) + value_of_key<T>(upper)) / 2;
}

// Both searches advance together, without branches.
template <class K>
void replace_key(K* sorted, std::int64_t count, K leaving, K entering) {
  K* from = sorted;
  K* to = sorted;
  for (std::int64_t left = count; left > 1; left -= left / 2) {
    from += (from[left / 2] <= leaving ? 1 : 0) * (left / 2);
    to += (to[left / 2] <= entering ? 1 : 0) * (left / 2);
  }
  to += to < from && *to <= entering ? 1 : 0;
  K* const low = std::min(from, to);
  const bool rises = to > from;
  std::memmove(low + (rises ? 0 : 1), low + (rises ? 1 : 0), std::abs(to - from) * sizeof(K));
  *to = entering;
}

template <class T>
void slide_box(const MedianLine* line, const T* first, T* results, std::int64_t count, Key<T>* work) {
  const std::int64_t cells = line->cells();
  load_box(*line, first, work);
  Key<T>* const sorted = sort_keys(work, work + cells, cells);
  for (std::int64_t i = 0;; first += line->stride) {
    results[i * line->result_stride] = middle_of<T>(sorted[cells / 2 - 1], sorted[cells / 2], sorted[cells - 1], cells);
    if (++i == count) return;
    for (const std::int64_t offset : line->face)
      replace_key(sorted, cells, key_of(first[offset]), key_of(first[offset + line->depth * line->stride]));
  }
}

// Keeps the keys that share each byte with the middle one, from the highest.
template <class T>
void search_box(const MedianLine* line, const T* first, T* result, std::int64_t /*count*/, Key<T>* keys) {
  using K = Key<T>;
  constexpr K lowest = std::numeric_limits<K>::min();
  std::int64_t count = line->cells();
  std::int64_t rank = count / 2;
  load_box(*line, first, keys);
  K largest = lowest;
  K below = lowest;  // the largest that was dropped as too small
  for (std::int64_t i = 0; i < count; ++i) largest = std::max(largest, keys[i]);
  for (int place = sizeof(K) - 1; place >= 0 && count > few_keys; --place) {
    std::array<std::int64_t, 256> counts{};
    for (std::int64_t i = 0; i < count; ++i) ++counts[key_byte(keys[i], place)];
    int digit = 0;
    for (; rank >= counts[digit]; ++digit) rank -= counts[digit];
    for (std::int64_t i = 0; rank == 0 && i < count; ++i)
      below = std::max(below, key_byte(keys[i], place) < digit ? keys[i] : lowest);
    std::int64_t kept = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      const K key = keys[kept] = keys[i];
      kept += key_byte(key, place) == digit ? 1 : 0;
    }
    count = kept;
  }
  std::array<K, few_keys> few;
  if (count <= few_keys) sort_few_keys(keys, few.data(), count);
  const K* sorted = count <= few_keys ? few.data() : keys;  // or else they are all equal
  *result = middle_of<T>(rank > 0 ? sorted[rank - 1] : below, sorted[rank], largest, line->cells());
}

template <class T>
StepRunner median_runner_of(const OperationStep& step) {
  Sizes face = step.op.as<op::Median>()->box;
  Sizes lines = step.outputs[0].sizes;
  const Sizes strides = dense_strides(step.inputs[0].sizes);
  const Sizes result_strides = dense_strides(lines);
  const auto axis = face.rend() - std::max_element(face.rbegin(), face.rend()) - 1;
  const std::int64_t depth = std::exchange(face[axis], 1);
  const MedianLine line{op::Median::cell_offsets(face, strides), depth, strides[axis], result_strides[axis]};

  const std::int64_t length = lines[axis];
  const std::int64_t segment = std::min(length, std::max<std::int64_t>(16 * depth, 4096));
  lines[axis] = ceil_div(length, segment);
  const auto medians = length > 1 ? fastest<slide_box<T>>() : fastest<search_box<T>>();
  const Shares segments(element_count(lines), line.cells() + 16 * segment,
                        (length > 1 ? 2 : 1) * line.cells() * std::int64_t{sizeof(T)});
  return segments.runner([=](Run& run, std::int64_t item, void* work) {
    const T* first = data_of<T>(run, step.inputs[0]);
    T* results = data_of<T>(run, step.outputs[0]);
    std::int64_t count = 0;
    for (auto each = std::ssize(lines); each-- > 0; item /= lines[each]) {
      const std::int64_t place = item % lines[each] * (each == axis ? segment : 1);
      if (each == axis) count = std::min(segment, length - place);
      first += place * strides[each];
      results += place * result_strides[each];
    }
    medians(&line, first, results, count, static_cast<Key<T>*>(work));
  });
}

StepRunner median_runner(const OperationStep& step, const std::vector<Buffer>& buffers) {
  return with_floating_part(buffers[step.outputs[0].buffer].dtype,
                            [&]<class T>(T) { return median_runner_of<T>(step); });
}

bool median_suits(const NodeView& view) { return !view.node.as<op::Median>()->is_small() && count_of(view.node) > 0; }

}  // namespace

const StepCode median_step{median_runner, median_suits};

}  // namespace wavefuse::core::cpu
