#include <doctest/doctest.h>

#include "ir/regions/recurrence.hpp"
#include "kernels/harness.hpp"
#include "passes/cut.hpp"

namespace wavefuse::core::test {
namespace {

using Number = Values::value_type;

// With a `width`, the state is a vector that learns the input's recent samples.
Graph tracker(DType dtype, const Shape& shape, int axis, std::int64_t width) {
  Graph graph;
  Builder b(graph);
  const auto step = [&](const std::vector<NodeId>& x, const std::vector<NodeId>& states) {
    const NodeId error = b.map(WF_MAP_SUBTRACT, {b.map(WF_MAP_MULTIPLY, {x[0], b.map(WF_MAP_ABS, {x[0]})}), states[0]});
    const NodeId total = width > 0 ? b.reduce(error, ReduceOp::sum, {0}) : error;
    const NodeId learnt = b.map(WF_MAP_ADD, {states[0], b.map(WF_MAP_MULTIPLY, {error, b.scalar(0.25)})});
    return RecurrenceStep{{total, states[1]}, {learnt, b.map(WF_MAP_MAX, {states[1], b.map(WF_MAP_ABS2, {total})})}};
  };
  graph.outputs =
      build_recurrence(b, {axis, {{b.input(dtype, shape), width}}, {{b.scalar(0.5), width}, {b.scalar(0.0)}}, step});
  return graph;
}

std::vector<Values> tracked(const Values& x, const Sizes& sizes, int axis, std::int64_t width) {
  std::vector<Values> results(2, Values(x.size()));
  const std::int64_t stride = dense_strides(sizes)[axis];
  for (std::int64_t first = 0; first < std::ssize(x); first++) {
    if (first / stride % sizes[axis] != 0) continue;
    Values learnt(std::max<std::int64_t>(width, 1), 0.5);
    long double largest = 0;
    for (std::int64_t n = 0; n < sizes[axis]; n++) {
      Number& total = results[0][first + n * stride];
      for (std::int64_t back = 0; back < std::ssize(learnt); back++) {
        const Number sample = back <= n ? x[first + (n - back) * stride] : 0;
        const Number error = sample * std::abs(sample) - learnt[back];
        total += error;
        learnt[back] += error / 4.0L;
      }
      results[1][first + n * stride] = std::exchange(largest, std::max(largest, std::norm(total)));
    }
  }
  return results;
}

// The same graph as a first piece, which also leaves its state.
Graph first_piece(const Graph& graph, int axis, std::int64_t checkpoint) {
  const LinksOf links = [&](NodeId id, int along) {
    return id == graph.inputs[0] ? Links() : links_along(graph, id, along);
  };
  const Range all{0, length_of(graph[graph.outputs[0]], axis)};
  std::vector<Need> needs(graph.nodes.size());
  for (const NodeId id : graph.outputs) add_need(needs, graph, id, axis, all);
  for (auto id = static_cast<NodeId>(needs.size()); id-- > 0;) pass_on_needs(needs, graph, id, links);
  const std::map<NodeId, std::int64_t> checkpoints{{producer_of(graph, graph.outputs[0]), checkpoint}};
  Cut cut;
  Cutter cutter(graph, needs, links, checkpoints, cut);
  for (const NodeId id : graph.outputs) cutter.output(cutter.window(id, axis, all));
  cutter.output(cut.graph.carries[0].next);
  return cut.graph;
}

TEST_CASE("recurrences run along any axis, in lanes, in warps and on the host") {
  for (const auto& [dtype, sizes, axis, width] : {std::tuple{DType::complex64, Sizes{37, 131}, 1, 0},
                                                  {DType::float64, {3, 67, 5}, 1, 0},
                                                  {DType::float32, {2, 300}, 1, 0},
                                                  {DType::complex128, {9, 40}, 1, 35},
                                                  {DType::float32, {20, 11}, 0, 3}}) {
    const Graph graph = tracker(dtype, shape_of(sizes), axis, width);
    const std::vector<Values> inputs = random_inputs(graph);
    const std::vector<Values> expected = tracked(inputs[0], sizes, axis, width);
    for (const std::unique_ptr<Device>& device : devices()) {
      const Plan plan = make_plan(graph, device->info().target);
      const auto on_host = [&](const Step& step) { return runs_on_host(plan, step); };
      CHECK(std::ranges::any_of(plan.steps, on_host) == (device->info().target.gpu && sizes[0] == 2));
      const std::vector<Values> results = run(*device, graph, plan, inputs);
      for (int i = 0; i < 2; i++) CHECK(relative_error(results[i], expected[i]) < (is_double(dtype) ? 1e-14 : 1e-6));
    }
  }
}

TEST_CASE("a piece of a recurrence leaves its state at the checkpoint") {
  constexpr std::int64_t rows = 33;
  constexpr std::int64_t length = 150;
  for (const auto& [width, checkpoint] : {std::pair{0, 64}, {0, 101}, {40, 7}}) {
    const Graph graph = first_piece(tracker(DType::float64, {rows, length}, 1, width), 1, checkpoint);
    const std::vector<Values> inputs = random_inputs(graph);
    const std::vector<Values> expected = tracked(inputs[0], {rows, length}, 1, width);
    for (const std::unique_ptr<Device>& device : devices()) {
      const std::vector<Values> results = run(*device, graph, make_plan(graph, device->info().target), inputs);
      CHECK(relative_error(results[0], expected[0]) < 1e-14);
      // The second result shows the last state at each index.
      const std::size_t words = results[2].size() / rows;
      Values left;
      Values wanted;
      for (std::int64_t row = 0; row < rows; row++) {
        left.push_back(results[2][(row + 1) * words - 1]);
        wanted.push_back(expected[1][row * length + checkpoint]);
      }
      CHECK(relative_error(left, wanted) < 1e-14);
    }
  }
}

}  // namespace
}  // namespace wavefuse::core::test
