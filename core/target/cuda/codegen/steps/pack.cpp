// See device/pack.cuh for the method.
#include <algorithm>

#include "target/cuda/codegen/source.hpp"
#include "target/cuda/codegen/step_code.hpp"

namespace wavefuse::core {
namespace {

constexpr int pack_threads = 256;  // as in the device header
constexpr int pack_run = 8;

constexpr auto places_kernel = R"(#include "pack.cuh"

extern "C" __global__ void
find_places(int pass, const {0}* keep, i64 length, i64* starts, i64 tiles, i64* count, i64* places) {{
  await_earlier_kernels();
  if (pass == 1) return find_starts(starts, tiles, count);
  pack_tile<{1}>(keep, length, starts, pass == 0 ? nullptr : places);
}}
)";

constexpr auto rows_kernel = R"(#include "pack.cuh"

extern "C" __global__ void pack_{1}(const {0}* from, {0}* to, i64 width, const i64* places, const i64* count) {{
  await_earlier_kernels();
  copy_rows(from, to, width, places, *count);
}}
)";

GeneratedStep generate_pack(const Plan& plan, const OperationStep& step) {
  const std::int64_t length = step.inputs[0].sizes[0];
  const std::int64_t tiles = std::max<std::int64_t>(ceil_div(length, std::int64_t{pack_threads} * pack_run), 1);
  const argument::Address count{step.outputs[0].buffer};
  const argument::Address places{step.outputs[1].buffer};
  const std::string source = fmt::format(places_kernel, type_name(plan.buffers[step.inputs[0].buffer].dtype), pack_run);
  GeneratedStep result{{}, 8 * tiles};
  for (const std::int64_t blocks : {tiles, std::int64_t{1}, tiles}) {
    result.launches.push_back({source,
                               "find_places",
                               blocks,
                               pack_threads,
                               pack_threads / 4,
                               {whole_number(std::ssize(result.launches)), argument::Address{step.inputs[0].buffer},
                                whole_number(length), argument::Scratch{0}, whole_number(tiles), count, places}});
  }
  for (std::size_t i = 1; i < step.inputs.size(); ++i) {
    const DType dtype = plan.buffers[step.inputs[i].buffer].dtype;
    const std::int64_t blocks = ceil_div(element_count(step.inputs[i].sizes), pack_threads);
    result.launches.push_back({fmt::format(rows_kernel, type_name(dtype), name_of(dtype)),
                               fmt::format("pack_{}", name_of(dtype)),
                               std::clamp<std::int64_t>(blocks, 1, std::int64_t{16} * plan.target.processors),
                               pack_threads,
                               0,
                               {argument::Address{step.inputs[i].buffer}, argument::Address{step.outputs[i + 1].buffer},
                                whole_number(dense_strides(step.inputs[i].sizes)[0]), places, count}});
  }
  return result;
}

}  // namespace

const StepCode pack_step{.on_buffers = generate_pack};

}  // namespace wavefuse::core
