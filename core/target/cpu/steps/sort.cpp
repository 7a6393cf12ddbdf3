#include "ir/dtype.hpp"
#include "target/cpu/steps/keys.hpp"
#include "target/cpu/steps/shares.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

template <class T>
void sort_rows(const T* values, T* result, Key<T>* work, std::int64_t count, std::int64_t length) {
  for (std::int64_t i = 0; i < count; ++i) work[i] = key_of(values[i]);
  const Key<T>* sorted = work + count;
  if (length > few_keys) sorted = sort_keys(work, work + count, count);
  for (std::int64_t at = 0; length <= few_keys && at < count; at += length)
    sort_few_keys(work + at, work + count + at, length);
  for (std::int64_t i = 0; i < count; ++i) result[i] = value_of_key<T>(sorted[i]);
}

template <class T>
StepRunner sort_runner_of(const OperationStep& step) {
  const std::int64_t length = step.inputs[0].sizes.back();
  const std::int64_t count = element_count(step.inputs[0].sizes);
  const std::int64_t each = length > few_keys ? length : 1024 / length * length;  // short rows go together
  const Shares parts(ceil_div(count, each), each, 2 * each * std::int64_t{sizeof(T)});
  return parts.runner([=, sort = widest<sort_rows<T>>()](Run& run, std::int64_t part, void* work) {
    sort(data_of<T>(run, step.inputs[0]) + part * each, data_of<T>(run, step.outputs[0]) + part * each,
         static_cast<Key<T>*>(work), std::min(each, count - part * each), length);
  });
}

StepRunner sort_runner(const OperationStep& step, const std::vector<Buffer>& buffers) {
  const DType dtype = buffers[step.outputs[0].buffer].dtype;
  if (dtype == DType::int64) return sort_runner_of<std::int64_t>(step);
  return with_floating_part(dtype, [&]<class T>(T) { return sort_runner_of<T>(step); });
}

}  // namespace

const StepCode sort_step{sort_runner, nullptr};

}  // namespace wavefuse::core::cpu
