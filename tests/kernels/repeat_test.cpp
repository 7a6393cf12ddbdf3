#include <doctest/doctest.h>

#include "ir/inspect.hpp"
#include "ir/regions/loop.hpp"
#include "kernels/harness.hpp"
#include "target/cuda/codegen/generate.hpp"

namespace wavefuse::core::test {
namespace {

using Round = std::function<NodeId(Builder&, NodeId x, NodeId weights)>;

NodeId times(Builder& b, NodeId x, NodeId y) { return b.map(WF_MAP_MULTIPLY, {x, y}); }

// Compares a loop with its rounds written out, and gives the text of its first step on a GPU.
std::string check_loop(DType dtype, const Shape& shape, std::int64_t rounds, const Round& round) {
  const auto graph_with = [&](bool loops) {
    return graph_of([&](Builder& b) {
      NodeId x = b.input(dtype, shape);
      const NodeId angles = b.input(real_type(dtype), {shape.back()});
      const NodeId weights = b.map(WF_MAP_COS, {times(b, angles, b.scalar(0.1))});
      const auto describe = [&](const std::vector<NodeId>& carried, NodeId) {
        return LoopRound{{round(b, carried[0], weights)}};
      };
      if (loops) return build_loop(b, {rounds, {x}, {"x"}, describe}).last[0];
      for (std::int64_t i = 0; i < rounds; i++) x = round(b, x, weights);
      return x;
    });
  };
  const Graph graph = graph_with(true);
  const std::vector<Values> inputs = random_inputs(graph);
  const Values expected = reference(graph_with(false), inputs)[0];
  for (const std::unique_ptr<Device>& device : devices()) {
    Target target = device->info().target;
    target.loop_points = 3 * element_count(shape).value();  // several launches, and a rest
    const Plan plan = make_plan(graph, target, {.transforms = Transforms::generated});
    CAPTURE(device->info().name);
    CHECK(relative_error(run(*device, graph, plan, inputs)[0], expected) <
          (is_double(dtype) ? 1e-14 : 1e-6) * std::sqrt(rounds));
  }
  const Plan plan = make_plan(graph, typical_gpu("sm_90"), {.transforms = Transforms::generated});
  const Plan& body = *std::get<LoopStep>(plan.steps.back().work).body;
  return kernel_text(body, body.steps[0]);
}

Round filter_over(const Axes& axes, double points) {
  return [=](Builder& b, NodeId x, NodeId weights) {
    const NodeId spectrum = times(b, b.fft(x, FftKind::forward, axes), weights);
    return times(b, b.fft(spectrum, FftKind::inverse, axes), b.scalar(1 / points));
  };
}

bool holds(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE("a filter's rounds stay in the registers of one kernel") {
  for (const std::string& text : {check_loop(DType::complex64, {5, 512}, 7, filter_over({1}, 512)),
                                  check_loop(DType::complex128, {3, 12, 35}, 7, filter_over({1, 2}, 420)),
                                  check_loop(DType::float32, {7, 331}, 10, times)}) {
    CHECK(holds(text, "for (int round"));
    CHECK(!holds(text, "carried"));
  }
}

TEST_CASE("rounds that move elements between threads pass them through the result") {
  const std::string text = check_loop(DType::complex64, {3, 480}, 7, [](Builder& b, NodeId x, NodeId weights) {
    return times(b, b.fft(times(b, x, weights), FftKind::forward, {1}), b.scalar(1 / std::sqrt(480.0)));
  });
  CHECK(holds(text, "carried = round == 0"));
}

TEST_CASE("a round that reads other rows is a launch of its own") {
  for (const std::int64_t rounds : {6, 7}) {
    const std::string text = check_loop(DType::float32, {11, 13}, rounds, [](Builder& b, NodeId x, NodeId weights) {
      return times(b, b.map(WF_MAP_ADD, {b.roll(x, 0, 1), times(b, x, weights)}), b.scalar(0.5));
    });
    CHECK(!holds(text, "for (int round"));
  }
}

// Halves x until its largest value is under 1, and keeps every third round.
Graph halving(std::int64_t limit) {
  Graph graph;
  Builder b(graph);
  const auto round = [&](const std::vector<NodeId>& carried, NodeId) {
    const NodeId half = times(b, carried[0], b.scalar(0.5));
    return LoopRound{{half}, b.map(WF_MAP_LESS, {b.reduce(half, ReduceOp::max, {0}), b.scalar(1.0)}), {half}};
  };
  const LoopResults results = build_loop(b, {limit, {b.input(DType::float32, {2})}, {"x"}, round, 3});
  graph.outputs = {results.last[0], results.count, results.kept[0]};
  return graph;
}

TEST_CASE("a loop ends in the very round that meets its condition") {
  for (const auto& [limit, needed] : {std::pair{10, 4}, {10, 10}, {10, 30}, {41, 21}, {2, 1}}) {
    const Graph graph = halving(limit);
    const auto after = [needed = needed](int rounds) { return std::ldexp(0.75L, needed - std::min(rounds, needed)); };
    std::vector<Values> expected{{after(limit), -after(limit)}, {1.0L * std::min(limit, needed)}, {}};
    for (int round = 3; round <= limit; round += 3)
      expected[2].insert(expected[2].end(), {after(round), -after(round)});
    for (const std::unique_ptr<Device>& device : devices()) {
      CHECK((run(*device, graph, make_plan(graph, device->info().target), {{after(0), -after(0)}}) == expected));
    }
  }
}

TEST_CASE("a loop's body is printed and verified") {
  Graph graph = halving(10);
  CHECK(holds(to_string(graph), "times=3 carried=3 stop=2 : float32[2], float64[], float64[]\n    %0 = input()"));
  Node& loop = *std::ranges::find_if(graph.nodes, [](const Node& node) { return !node.regions.empty(); });
  Graph broken = *loop.regions[0];
  broken.outputs[0] = broken.outputs[1];
  loop.regions = {std::make_shared<const Graph>(broken)};
  CHECK_THROWS_AS(verify_graph(graph), Error);
}

}  // namespace
}  // namespace wavefuse::core::test
