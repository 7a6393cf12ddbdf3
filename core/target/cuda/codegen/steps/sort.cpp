// See device/sort.cuh for the method.
#include <algorithm>
#include <bit>

#include "target/cuda/codegen/source.hpp"
#include "target/cuda/codegen/step_code.hpp"

namespace wavefuse::core {
namespace {

constexpr int sort_threads = 256;
constexpr int keys_per_thread = 16;
constexpr int sort_tile_bits = std::countr_zero(unsigned{sort_threads * keys_per_thread});

constexpr auto sort_kernels = R"(#include "sort.cuh"

extern "C" __global__ void __launch_bounds__({1})
sort(int pass, const {0}* from, {0}* to, i64 rows, i64 length, int bits, i64 tiles) {{
  extern __shared__ double2 shared[];
  const Sorter<{0}, {1}, {2}> sorter{{{{}}, reinterpret_cast<Keys<{0}>::Key*>(shared)}};
  if (pass == 0) sorter.sort_runs(from, to, rows, length, bits, tiles);
  if (pass != 0) sorter.merge_runs(from, to, length, bits, tiles);
}}
)";

GeneratedStep generate_sort(const Plan& plan, const OperationStep& step) {
  const Buffer& output = plan.buffers[step.outputs[0].buffer];
  const std::int64_t length = step.inputs[0].sizes.back();
  const std::int64_t rows = element_count(step.inputs[0].sizes) / length;
  const auto row_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length - 1)));
  const int run_bits = std::min(row_bits, sort_tile_bits);
  const int merges = row_bits - run_bits;
  const std::int64_t tiles = ceil_div(length, 1 << sort_tile_bits);
  const std::string source = fmt::format(sort_kernels, type_name(output.dtype), sort_threads, keys_per_thread);

  GeneratedStep result{{}, merges > 0 ? rows * length * size_of(output.dtype) : 0};
  // The passes take turns between the scratch memory and the output, so that the last ends in the output.
  const auto keys_after = [&](int pass) -> Argument {
    if (pass < 0) return argument::Address{step.inputs[0].buffer};
    if ((merges - pass) % 2 == 0) return argument::Address{step.outputs[0].buffer};
    return argument::Scratch{0};
  };
  for (int pass = 0; pass <= merges; pass++) {
    result.launches.push_back(
        {source,
         "sort",
         ceil_div(rows, 1 << (sort_tile_bits - run_bits)) * tiles,
         sort_threads,
         size_of(output.dtype) * sort_threads * (keys_per_thread + 1),
         {whole_number(pass), keys_after(pass - 1), keys_after(pass), whole_number(rows), whole_number(length),
          whole_number(run_bits + std::max(pass - 1, 0)), whole_number(tiles)}});
  }
  return result;
}

}  // namespace

const StepCode sort_step{.on_buffers = generate_sort};

}  // namespace wavefuse::core
