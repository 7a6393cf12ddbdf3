// The samples are cut into blocks as long as a window, which is then the end of one block and the start of the next.
// So each sum takes three additions however wide it is, and none subtracts.
#include "ir/ops/window_sum.hpp"

#include "target/cpu/steps/shares.hpp"
#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

constexpr std::int64_t window_lanes = 64;

// `count` windows down each of `lanes` neighbouring columns.
struct Windows {
  std::int64_t width;
  std::int64_t count;
  std::int64_t lanes;
  std::int64_t stride;
};

// `sums` is (count + width, lanes), and its first `count` rows get the results.
template <class T, bool OneLane>
void sum_windows(Windows windows, const T* samples, double* sums) {
  const std::int64_t lanes = OneLane ? 1 : windows.lanes;
  std::array<double, OneLane ? 1 : window_lanes> running;
  const auto add_row = [&](std::int64_t row) {
    for (std::int64_t lane = 0; lane < lanes; ++lane) running[lane] += samples[row * windows.stride + lane];
  };
  for (std::int64_t start = 0; start < windows.count; start += windows.width) {
    running.fill(0);
    for (std::int64_t row = start + windows.width - 1; row >= start; --row) {
      add_row(row);
      for (std::int64_t lane = 0; lane < lanes; ++lane) sums[row * lanes + lane] = running[lane];
    }
    running.fill(0);
    for (std::int64_t row = start + 1; row < std::min(start + windows.width, windows.count); ++row) {
      add_row(row + windows.width - 1);
      for (std::int64_t lane = 0; lane < lanes; ++lane) sums[row * lanes + lane] += running[lane];
    }
  }
}

// With a gap in the middle, a result is the sum of two windows that lie `apart`.
template <class T, bool OneLane>
void write_window_sums(Windows windows, std::int64_t apart, const T* samples, T* results, double* sums) {
  const std::int64_t lanes = OneLane ? 1 : windows.lanes;
  const std::int64_t stride = OneLane ? 1 : windows.stride;
  sum_windows<T, OneLane>({windows.width, windows.count + apart, lanes, stride}, samples, sums);
  for (std::int64_t row = 0; row < windows.count; ++row) {
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      const double* near = sums + row * lanes + lane;
      results[row * stride + lane] = static_cast<T>(apart == 0 ? *near : *near + near[apart * lanes]);
    }
  }
}

StepRunner window_sum_runner(const OperationStep& step, const std::vector<Buffer>& buffers) {
  const auto& sum = *step.op.as<op::WindowSum>();
  const std::int64_t width = sum.nearest == 0 ? 2 * sum.reach + 1 : sum.reach - sum.nearest + 1;
  const std::int64_t apart = sum.nearest == 0 ? 0 : sum.reach + sum.nearest;
  const std::int64_t samples = step.inputs[0].sizes[sum.axis];
  const std::int64_t length = step.outputs[0].sizes[sum.axis];
  const std::int64_t inner = dense_strides(step.outputs[0].sizes)[sum.axis];
  const std::int64_t outer = element_count(step.outputs[0].sizes) / length / inner;
  const std::int64_t lanes = std::min(inner, window_lanes);
  const std::int64_t segment = std::min(length, std::max(8192 / lanes, 8 * sum.reach));
  const std::int64_t across = ceil_div(inner, lanes);
  const std::int64_t along = ceil_div(length, segment);
  const Shares tiles(outer * along * across, segment * lanes, (segment + apart + width) * lanes * 8);

  return with_floating_part(buffers[step.outputs[0].buffer].dtype, [&]<class T>(T) {
    const auto write = inner == 1 ? fastest<write_window_sums<T, true>>() : fastest<write_window_sums<T, false>>();
    return tiles.runner([=](Run& run, std::int64_t tile, void* work) {
      const std::int64_t column = tile % across * lanes;
      const std::int64_t row = tile / across % along * segment;
      const std::int64_t plane = tile / across / along;
      write({width, std::min(segment, length - row), std::min(lanes, inner - column), inner}, apart,
            data_of<T>(run, step.inputs[0]) + (plane * samples + row) * inner + column,
            data_of<T>(run, step.outputs[0]) + (plane * length + row) * inner + column, static_cast<double*>(work));
    });
  });
}

// A shorter sum is quicker as it stands, fused with its neighbours.
bool window_sum_suits(const NodeView& view) { return view.node.as<op::WindowSum>()->reach > 2; }

}  // namespace

const StepCode window_sum_step{window_sum_runner, window_sum_suits};

}  // namespace wavefuse::core::cpu
