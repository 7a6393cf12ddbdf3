// Each share of the places counts what it keeps, and then writes that after what the shares before it keep.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "ir/dtype.hpp"
#include "target/cpu/step_runner.hpp"

namespace wavefuse::core::cpu {
namespace {

constexpr std::int64_t pack_share = 1 << 15;

// A constant size lets the copy be one move.
void copy_rows(std::span<const std::int64_t> places, const std::byte* from, std::byte* to, auto row_bytes) {
  for (const std::int64_t place : places) {
    std::memcpy(to, from + place * row_bytes, row_bytes);
    to += row_bytes;
  }
}

template <class Keep>
void pack(const OperationStep& step, const Sizes& row_bytes, Run& run) {
  const std::int64_t length = step.inputs[0].sizes[0];
  const auto* keep = reinterpret_cast<const Keep*>(run.buffers[step.inputs[0].buffer]);
  auto* places = reinterpret_cast<std::int64_t*>(run.buffers[step.outputs[1].buffer]);
  auto* starts = reinterpret_cast<std::int64_t*>(run.scratch);
  const std::int64_t shares = ceil_div(length, pack_share);
  starts[0] = 0;
  run.pool.for_each(shares, [&](std::int64_t share, int /*worker*/) {
    const Keep* end = keep + std::min((share + 1) * pack_share, length);
    starts[share + 1] = std::count_if(keep + share * pack_share, end, [](Keep x) { return x != 0; });
  });
  std::partial_sum(starts, starts + shares + 1, starts);
  *reinterpret_cast<std::int64_t*>(run.buffers[step.outputs[0].buffer]) = starts[shares];

  run.pool.for_each(shares, [&](std::int64_t share, int /*worker*/) {
    const std::span own(places + starts[share], places + starts[share + 1]);
    // With no branch on the data: a place that is not kept is written over by the next.
    std::int64_t place = share * pack_share;
    for (std::size_t done = 0; done < own.size(); ++place) {
      own[done] = place;
      done += keep[place] != 0 ? 1 : 0;
    }
    for (std::size_t i = 1; i < step.inputs.size(); ++i) {
      if (row_bytes[i] == 0) continue;
      const std::byte* from = run.buffers[step.inputs[i].buffer];
      std::byte* to = run.buffers[step.outputs[i + 1].buffer] + starts[share] * row_bytes[i];
      if (row_bytes[i] == 4) {
        copy_rows(own, from, to, std::integral_constant<std::int64_t, 4>());
      } else if (row_bytes[i] == 8) {
        copy_rows(own, from, to, std::integral_constant<std::int64_t, 8>());
      } else {
        copy_rows(own, from, to, row_bytes[i]);
      }
    }
  });
}

StepRunner pack_runner(const OperationStep& step, const std::vector<Buffer>& buffers) {
  Sizes row_bytes;
  for (const Operand& input : step.inputs)
    row_bytes.push_back(dense_strides(input.sizes)[0] * size_of(buffers[input.buffer].dtype));
  const auto function = with_part(buffers[step.inputs[0].buffer].dtype, []<class Keep>(Keep) { return pack<Keep>; });
  return {[=](Run& run) { function(step, row_bytes, run); }, 8 * (ceil_div(step.inputs[0].sizes[0], pack_share) + 1)};
}

}  // namespace

const StepCode pack_step{pack_runner, nullptr};

}  // namespace wavefuse::core::cpu
