// See device/sort.cuh and device/radix.cuh for the methods.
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
  await_earlier_kernels();
  extern __shared__ double2 shared[];
  const Sorter<{0}, {1}, {2}> sorter{{{{}}, reinterpret_cast<Keys<{0}>::Key*>(shared)}};
  if (pass == 0) sorter.sort_runs(from, to, rows, length, bits, tiles);
  if (pass != 0) sorter.merge_runs(from, to, length, bits, tiles);
}}
)";

constexpr auto radix_kernel = R"(#include "radix.cuh"

extern "C" __global__ void __launch_bounds__(256, {4})
{3}(const {0}* from, {0}* to, i64 length, i64 span, i64 spans, {1}* counts) {{
  await_earlier_kernels();
  extern __shared__ double2 shared[];
  using Pass = RadixPass<{0}, {1}, {2}, {6}>;
  const Pass pass{{*reinterpret_cast<Pass::Memory*>(shared), length, span, spans, counts}};
  pass.{3}({5});
}}
)";

// The passes take turns between the scratch memory and the output, so that the last ends in the output.
Argument keys_after(const OperationStep& step, int pass, int last_pass) {
  if (pass < 0) return argument::Address{step.inputs[0].buffer};
  if ((last_pass - pass) % 2 == 0) return argument::Address{step.outputs[0].buffer};
  return argument::Scratch{0};
}

GeneratedStep sort_by_bytes(const Plan& plan, const OperationStep& step) {
  constexpr std::int64_t digits = 256;
  constexpr std::int64_t warps = digits / 32;
  const DType dtype = plan.buffers[step.outputs[0].buffer].dtype;
  const auto bytes = static_cast<int>(size_of(dtype));
  // A larger tile stores longer runs of each digit.
  const std::int64_t own = 128 / bytes;
  const std::int64_t tile = digits * own;
  const std::int64_t length = step.inputs[0].sizes.back();
  const std::int64_t rows = element_count(step.inputs[0].sizes) / length;
  // Every block is resident at once.
  constexpr int resident = 2;
  const std::int64_t span = tile * ceil_div(rows * ceil_div(length, tile), resident * plan.target.processors);
  const std::int64_t spans = ceil_div(length, span);
  const std::int64_t count_bytes = length + tile < std::int64_t{1} << 31 ? 4 : 8;
  const std::int64_t counts_at = ceil_div(rows * length * bytes, 16) * 16;

  GeneratedStep result{{}, counts_at + rows * digits * spans * count_bytes};
  for (int pass = 0; pass < bytes; pass++) {
    const auto launch = [&](const char* entry, const char* arguments, std::int64_t blocks) {
      result.launches.push_back(
          {fmt::format(radix_kernel, type_name(dtype), count_bytes > 4 ? "i64" : "int", own, entry, resident, arguments,
                       pass),
           entry,
           blocks,
           digits,
           tile * bytes + (digits + warps) * count_bytes + warps * digits * 4,
           {keys_after(step, pass - 1, bytes - 1), keys_after(step, pass, bytes - 1), whole_number(length),
            whole_number(span), whole_number(spans), argument::Scratch{counts_at}}});
    };
    launch("count", "from", rows * spans);
    launch("sum_counts", "", rows * digits / warps);
    launch("move", "from, to", rows * spans);
  }
  return result;
}

GeneratedStep generate_sort(const Plan& plan, const OperationStep& step) {
  const Buffer& output = plan.buffers[step.outputs[0].buffer];
  const std::int64_t length = step.inputs[0].sizes.back();
  const std::int64_t rows = element_count(step.inputs[0].sizes) / length;
  const auto row_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length - 1)));
  const int run_bits = std::min(row_bits, sort_tile_bits);
  const int merges = row_bits - run_bits;
  // A byte of the keys costs about as much as a merge, and the first runs as much as two.
  if (merges + 2 > size_of(output.dtype)) return sort_by_bytes(plan, step);
  const std::int64_t tiles = ceil_div(length, 1 << sort_tile_bits);
  const std::string source = fmt::format(sort_kernels, type_name(output.dtype), sort_threads, keys_per_thread);

  GeneratedStep result{{}, merges > 0 ? rows * length * size_of(output.dtype) : 0};
  for (int pass = 0; pass <= merges; pass++) {
    result.launches.push_back(
        {source,
         "sort",
         ceil_div(rows, 1 << (sort_tile_bits - run_bits)) * tiles,
         sort_threads,
         size_of(output.dtype) * sort_threads * (keys_per_thread + 1),
         {whole_number(pass), keys_after(step, pass - 1, merges), keys_after(step, pass, merges), whole_number(rows),
          whole_number(length), whole_number(run_bits + std::max(pass - 1, 0)), whole_number(tiles)}});
  }
  return result;
}

}  // namespace

const StepCode sort_step{.on_buffers = generate_sort};

}  // namespace wavefuse::core
