// See device/scatter.cuh for the method.
#include <algorithm>
#include <bit>

#include "target/cuda/codegen/source.hpp"
#include "target/cuda/codegen/step_code.hpp"

namespace wavefuse::core {
namespace {

constexpr int scatter_threads = 256;

constexpr auto scatter_kernels = R"(#include "scatter.cuh"

extern "C" __global__ void
scatter(int pass, const {0}* values, const {1}* bins, {0}* output, i64 count, u64* limbs, unsigned* exponents,
        i64 slots, int copies, int limb_bits) {{
  await_earlier_kernels();
  const Totals totals{{limbs, exponents, exponents + slots, slots, copies, limb_bits}};
  if (pass == 0) clear_totals<{3}>(totals);
  if (pass == 1) find_exponents<{2}>(values, bins, count, totals);
  if (pass == 2) add_values<{2}, {3}>(values, bins, count, totals);
  if (pass == 3) write_totals<{3}>(output, totals);
}}
)";

GeneratedStep generate_scatter(const Plan& plan, const OperationStep& step) {
  const DType dtype = plan.buffers[step.outputs[0].buffer].dtype;
  const int parts = is_complex(dtype) ? 2 : 1;
  const std::int64_t count = element_count(step.inputs[0].sizes);
  const std::int64_t slots = element_count(step.outputs[0].sizes) * parts;

  // What is cut off below the last limb, from all the values together, is less than a rounding of the largest.
  const auto count_bits = std::max<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(count)), 24);
  const std::int64_t limb_bits = 63 - count_bits;
  const std::int64_t limbs = ceil_div((is_double(dtype) ? 53 : 24) + count_bits, limb_bits);
  const std::int64_t copies = std::clamp<std::int64_t>(std::min<std::int64_t>(count / 64, 1 << 18) / slots, 1, 128);
  const std::int64_t words = copies * limbs * slots;

  const std::string source = fmt::format(scatter_kernels, type_name(real_type(dtype)),
                                         type_name(plan.buffers[step.inputs[1].buffer].dtype), parts, limbs);
  GeneratedStep result{{}, 8 * (words + slots)};
  for (const std::int64_t items : {words, count * parts, count * parts, slots}) {
    const std::int64_t blocks =
        std::clamp<std::int64_t>(ceil_div(items, scatter_threads), 1, std::int64_t{16} * plan.target.processors);
    result.launches.push_back({source,
                               "scatter",
                               blocks,
                               scatter_threads,
                               0,
                               {whole_number(std::ssize(result.launches)), argument::Address{step.inputs[0].buffer},
                                argument::Address{step.inputs[1].buffer}, argument::Address{step.outputs[0].buffer},
                                whole_number(count), argument::Scratch{0}, argument::Scratch{8 * words},
                                whole_number(slots), whole_number(copies), whole_number(limb_bits)}});
  }
  return result;
}

}  // namespace

const StepCode scatter_step{.on_buffers = generate_scatter};

}  // namespace wavefuse::core
