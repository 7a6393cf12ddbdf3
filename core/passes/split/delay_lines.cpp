#include "passes/split/delay_lines.hpp"

#include <bit>
#include <numeric>

#include "ir/ops/convolve.hpp"
#include "ir/ops/delay_line.hpp"
#include "ir/ops/part_spectra.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t least_taps = 1024;
constexpr std::int64_t least_steps = 3;  // that the taps must span
constexpr std::int64_t least_block = 128;
constexpr std::int64_t most_parts = 128;  // that one sum keeps within the bound on error

// As (rows or 1, taps).
NodeId rows_of_taps(Builder& builder, NodeId taps, const Node& result, int axis) {
  const std::int64_t length = length_of(builder[taps], axis);
  if (count_of(builder[taps]) > length) {
    Shape shape = result.shape;
    shape[axis] = length;
    Axes order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin() + axis, order.begin() + axis + 1, order.end());
    taps = builder.transpose(builder.broadcast(taps, shape), order);
  }
  return builder.reshape(builder.cast(taps, result.dtype), {-1, length});
}

}  // namespace

std::optional<Graph> with_delay_lines(const Sweep& sweep, std::int64_t step, const Target& target) {
  const Graph& graph = sweep.graph;
  if (!has<op::Convolve>(graph) || target.support({graph, {.op = op::DelayLine{}}}) == StepSupport::none)
    return std::nullopt;
  bool changed = false;
  Graph result = rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    const auto* convolve = node.as<op::Convolve>();
    const Flow& flow = sweep.flows[id];
    const int axis = flow.axis;
    if (convolve == nullptr || *convolve != op::Convolve{{axis}, 1, 1} || count_of(sweep.typical[id]) == 0)
      return builder.add(std::move(node));
    const int signal = sweep.flows[graph[id].args[0]].streams() ? 0 : 1;
    const NodeId taps = node.args[1 - signal];
    const std::int64_t length = length_of(sweep.typical[graph[id].args[1 - signal]], axis);
    const double results =
        static_cast<double>(step) * static_cast<double>(flow.indices) / static_cast<double>(flow.period);
    if (length < least_taps || static_cast<double>(length) < least_steps * results) return builder.add(std::move(node));

    changed = true;
    // The power of two that is nearest to a step.
    const auto block = static_cast<std::int64_t>(
        std::max(std::bit_floor(static_cast<std::uint64_t>(1.4 * results)),
                 std::bit_ceil(static_cast<std::uint64_t>(std::max(least_block, ceil_div(length, most_parts))))));
    const NodeId spectra = builder.apply(op::PartSpectra{block}, {rows_of_taps(builder, taps, node, axis)});
    const NodeId samples = builder.pad(builder.cast(node.args[signal], node.dtype), axis, 0, length - 1);
    return builder.apply(op::DelayLine{axis, block}, {builder.broadcast(samples, node.shape), spectra});
  });
  return changed ? std::optional(std::move(result)) : std::nullopt;
}

}  // namespace wavefuse::core
