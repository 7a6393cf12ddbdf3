#include "ir/dtype.hpp"
#include "target/cpu/steps/keys.hpp"
#include "target/cpu/steps/shares.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

template <class T>
void sort_row(const T* values, T* result, Key<T>* work, std::int64_t length) {
  for (std::int64_t i = 0; i < length; ++i) work[i] = key_of(values[i]);
  const Key<T>* sorted = sort_keys(work, work + length, length);
  for (std::int64_t i = 0; i < length; ++i) result[i] = value_of_key<T>(sorted[i]);
}

template <class T>
StepRunner sort_runner_of(const OperationStep& step) {
  const std::int64_t length = step.inputs[0].sizes.back();
  const Shares rows(element_count(step.inputs[0].sizes) / length, length, 2 * length * std::int64_t{sizeof(T)});
  return rows.runner([=, sort = widest<sort_row<T>>()](Run& run, std::int64_t row, void* work) {
    sort(data_of<T>(run, step.inputs[0]) + row * length, data_of<T>(run, step.outputs[0]) + row * length,
         static_cast<Key<T>*>(work), length);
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
