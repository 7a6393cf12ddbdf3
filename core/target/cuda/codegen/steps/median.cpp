// See device/median.cuh for the method.
#include "ir/ops/median.hpp"

#include <span>

#include "target/cuda/codegen/source.hpp"
#include "target/cuda/codegen/step_code.hpp"

namespace wavefuse::core {
namespace {

constexpr int median_threads = 256;

constexpr auto median_kernel = R"(#include "median.cuh"

extern "C" __global__ void median(const {0}* values, {0}* results, i64 count, const i64* layout, i64 cells) {{
  await_earlier_kernels();
  box_medians<{1}>(values, results, count, layout, [&](const {0}* first, const i64* offsets) {{ return {2}; }});
}}
)";

std::string method_for(std::int64_t cells, DType dtype) {
  constexpr std::int64_t register_bytes = 512;
  if (cells * size_of(dtype) > register_bytes) return "by_halving(first, offsets, cells)";
  std::string pairs;
  for (const auto& [low, high] : op::Median::network(cells))
    pairs += fmt::format("    order(v[{}], v[{}]);\n", low, high);
  return fmt::format("by_network<{}>(first, offsets, [](auto& v) {{\n{}  }})", cells, pairs);
}

GeneratedStep generate_median(const Plan& plan, const OperationStep& step) {
  const Sizes& box = step.op.as<op::Median>()->box;
  const Operand& output = step.outputs[0];
  const Sizes strides = dense_strides(step.inputs[0].sizes);
  Sizes layout = output.sizes;
  for (const Sizes& more : {strides, op::Median::cell_offsets(box, strides)})
    layout.insert(layout.end(), more.begin(), more.end());
  const auto bytes = std::as_bytes(std::span(layout));
  const std::int64_t count = element_count(output.sizes);
  const DType dtype = plan.buffers[output.buffer].dtype;
  return {{{fmt::format(median_kernel, type_name(dtype), box.size(), method_for(element_count(box), dtype)),
            "median",
            ceil_div(count, median_threads),
            median_threads,
            0,
            {argument::Address{step.inputs[0].buffer}, argument::Address{output.buffer}, whole_number(count),
             argument::Table{{bytes.begin(), bytes.end()}}, whole_number(element_count(box))}}}};
}

bool median_suits(const NodeView& view) {
  const auto& median = *view.node.as<op::Median>();
  return !median.is_small() && median.slides(view.node) && count_of(view.node) > 0;
}

}  // namespace

const StepCode median_step{.on_buffers = generate_median, .suits = median_suits};

}  // namespace wavefuse::core
