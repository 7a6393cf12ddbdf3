#include <algorithm>

#include "ir/dtype.hpp"
#include "target/cpu/step_runner.hpp"

namespace wavefuse::core::cpu {
namespace {

// Each share of the values has totals of its own, and the shares are then added in order.
struct Shares {
  std::int64_t count;
  std::int64_t values;  // in all
  std::int64_t bins;
  std::int64_t parts;

  std::int64_t totals() const { return bins * parts; }
};

template <class Value, class Bin>
void scatter(const OperationStep& step, const Shares& shares, Run& run) {
  const auto* values = reinterpret_cast<const Value*>(run.buffers[step.inputs[0].buffer]);
  const auto* bins = reinterpret_cast<const Bin*>(run.buffers[step.inputs[1].buffer]);
  auto* all_totals = reinterpret_cast<double*>(run.scratch);
  const std::int64_t length = ceil_div(shares.values, shares.count);

  run.pool.for_each(shares.count, [&](std::int64_t share, int /*worker*/) {
    double* totals = all_totals + share * shares.totals();
    std::fill_n(totals, shares.totals(), 0.0);
    const std::int64_t end = std::min((share + 1) * length, shares.values);
    for (std::int64_t i = share * length; i < end; ++i) {
      const double bin = bins[i];
      if (!(bin >= 0 && bin < static_cast<double>(shares.bins))) continue;
      double* total = totals + static_cast<std::int64_t>(bin) * shares.parts;
      for (std::int64_t part = 0; part < shares.parts; ++part) total[part] += values[i * shares.parts + part];
    }
  });

  for (std::int64_t share = 1; share < shares.count; ++share) {
    for (std::int64_t i = 0; i < shares.totals(); ++i) all_totals[i] += all_totals[share * shares.totals() + i];
  }
  std::copy_n(all_totals, shares.totals(), reinterpret_cast<Value*>(run.buffers[step.outputs[0].buffer]));
}

StepRunner scatter_runner(const OperationStep& step, const std::vector<Buffer>& buffers) {
  const DType dtype = buffers[step.outputs[0].buffer].dtype;
  Shares shares{1, element_count(step.inputs[0].sizes), element_count(step.outputs[0].sizes), part_count(dtype)};
  shares.count = std::clamp<std::int64_t>(shares.values / std::max<std::int64_t>(16 * shares.bins, 1 << 15), 1, 64);
  const auto function = with_floating_part(dtype, [&]<class Value>(Value) {
    return is_double(buffers[step.inputs[1].buffer].dtype) ? scatter<Value, double> : scatter<Value, float>;
  });
  return {[=](Run& run) { function(step, shares, run); }, shares.count * shares.totals() * 8};
}

}  // namespace

const StepCode scatter_step{scatter_runner, nullptr};

}  // namespace wavefuse::core::cpu
