// Plans that take their data in tiles or slabs, which stay in the cache. Most pose as a card with a very small one.
#include <doctest/doctest.h>

#include "kernels/graphs.hpp"
#include "target/cuda/codegen/generate.hpp"
#include "target/cuda/codegen/slabs.hpp"
#include "target/cuda/codegen/wavefront.hpp"

namespace wavefuse::core::test {
namespace {

Plan checked_plan(const Graph& graph, const Expected& expected) {
  check(graph, expected);
  return make_plan(graph, card_for(expected), {true, Transforms::generated});
}

TEST_CASE("a batch of several passes runs in tiles, of which the last overlaps its neighbour") {
  const Plan own = checked_plan(filter_graph({41, 96, 200}, {1, 2}), {.kernels = 3, .cache_bytes = 2 << 20});
  CHECK(own.tiles.value().lag == 0);
  // On this card the length goes to cuFFT.
  const Plan library = checked_plan(filter_graph({66, 2053}, {1}, DType::float32, true),
                                    {.arch = "sm_75", .skew = 1, .cache_bytes = 270000});
  CHECK(library.tiles.value().lag == 0);
}

TEST_CASE("small tiles share one launch") {
  Expected small{.arch = "sm_75", .cache_bytes = 4 << 20, .processors = 3};
  SUBCASE("in place, where the last repeats a row") {
    const Plan plan = checked_plan(filter_graph({211, 64, 80}, {1, 2}), small);
    CHECK(plan.tiles.value().lag > 0);
    CHECK(plan.tiles->total_rows % plan.tiles->rows != 0);
    CHECK(plan.arena_bytes == 0);
  }
  SUBCASE("through each lane's own memory, from a caller's that is not aligned") {
    small.skew = 1;
    const Plan plan = checked_plan(filter_graph({211, 64, 160}, {1, 2}, DType::float32, true), small);
    CHECK(plan.tiles.value().lag > 0);
    CHECK(plan.arena_bytes > 0);
  }
}

TEST_CASE("a tile of one row reads a formula's values from a table, as a larger one does") {
  const Graph graph = graph_of([](Builder& b) {
    const NodeId bins = b.fft(b.input(DType::complex64, {200, 512, 512}), FftKind::forward, {1, 2});
    const std::vector<float> line(512, 2);
    const NodeId plane = times(b, b.constant(DType::float32, {1, 512, 1}, line.data()),
                               b.constant(DType::float32, {1, 1, 512}, line.data()));
    return b.fft(times(b, bins, b.map(WF_MAP_SQRT, {plane})), FftKind::inverse, {1, 2});
  });
  const Plan plan = make_plan(graph, typical_gpu("sm_90"));
  CHECK(plan.tiles.value().rows == 1);
  CHECK(std::ranges::count(plan.setup, 512 * 512 * 4,
                           [&](const Step& step) { return plan.buffers[buffers_written(step).front()].bytes(); }) == 1);
}

// Each row is correlated with a second input, whose spectrum is scaled by its own sum.
Graph matched_filter(const Sizes& sizes, const Axes& axes) {
  return graph_of([&](Builder& b) {
    const NodeId bins = b.fft(b.input(DType::complex64, shape_of(sizes)), FftKind::forward, axes);
    Shape one = shape_of(sizes);
    one[0] = 1;
    const NodeId pattern = b.input(DType::float32, one);
    const NodeId scaled = b.map(WF_MAP_DIVIDE, {pattern, b.reduce(b.map(WF_MAP_ABS, {pattern}), ReduceOp::sum, axes)});
    return b.fft(times(b, bins, b.map(WF_MAP_CONJ, {b.fft(scaled, FftKind::forward, axes)})), FftKind::inverse, axes);
  });
}

TEST_CASE("what every tile needs of an input is computed once, before them") {
  SUBCASE("in a launch each") {
    const Plan plan = checked_plan(matched_filter({13, 96, 200}, {1, 2}), {.cache_bytes = 950000});
    CHECK(plan.tiles.value().lag == 0);
    CHECK(tiled_steps(plan).size() == 3);
    CHECK(plan.common_steps > 0);
  }
  SUBCASE("a product, which takes in no map of a tile") {
    const Graph graph = graph_of([](Builder& b) {
      const NodeId terms = times(b, b.input(DType::float32, {512, 1, 64}), b.input(DType::float32, {1, 512, 64}));
      const NodeId plane = b.reshape(b.reduce(terms, ReduceOp::sum, {2}), {1, 512, 512});
      const NodeId x = b.input(DType::float32, {200, 512, 512});
      return b.fft(b.fft(times(b, b.map(WF_MAP_ADD, {plane, x}), x), FftKind::forward, {1, 2}), FftKind::inverse,
                   {1, 2});
    });
    const Plan plan = make_plan(graph, typical_gpu("sm_90"));
    REQUIRE(plan.common_steps == 1);
    CHECK(std::holds_alternative<FusedStep>(plan.steps.front().work));
  }
  SUBCASE("in one launch") {
    const Plan plan =
        checked_plan(matched_filter({211, 64, 80}, {1, 2}), {.arch = "sm_75", .cache_bytes = 4 << 20, .processors = 3});
    CHECK(plan.tiles.value().lag > 0);
    CHECK(tiled_steps(plan).size() == 3);
    CHECK(plan.common_steps > 0);
  }
}

TEST_CASE("a long filter is copied into the order of its middle pass") {
  SUBCASE("for all tiles") {
    const Plan plan =
        checked_plan(filter_graph({13, 19845}, {1}, DType::complex64), {.kernels = 4, .cache_bytes = 1000000});
    CHECK(plan.common_steps == 1);
  }
  SUBCASE("unless it is a spectrum, which is left in that order") {
    const Plan plan = checked_plan(matched_filter({13, 18000}, {1}), {.cache_bytes = 900000});
    CHECK(describe(plan, plan.steps.at(plan.common_steps - 1)) == "generated kernel: forward 1500");
  }
  SUBCASE("at plan time if it is a formula, beside a gain for each row") {
    const Graph graph = graph_of([](Builder& b) {
      const NodeId bins = b.fft(b.input(DType::complex128, {3, 10000}), FftKind::forward, {1});
      return b.fft(times(b, windowed(b, bins), b.input(DType::float64, {3, 1})), FftKind::inverse, {1});
    });
    const Plan plan = checked_plan(graph, {.kernels = 3, .cache_bytes = 400000});
    CHECK(describe(plan, plan.steps.front()) == "generated kernel: forward 16");
  }
}

std::vector<SlabRun> slab_runs_of(const Plan& plan) {
  std::vector<std::optional<GeneratedStep>> code;
  for (const Step& step : plan.steps) code.push_back(generate(plan, step));
  return find_slab_runs(plan, code);
}

TEST_CASE("the passes along each plane of a volume run slab by slab, and no others") {
  const auto steps_in_slabs = [](const Graph& graph) {
    std::vector<std::size_t> steps;
    for (const SlabRun& run : slab_runs_of(make_plan(graph, typical_gpu("sm_90"))))
      steps.insert(steps.end(), {run.first, run.end});
    return steps;
  };
  CHECK(steps_in_slabs(filter_graph({4, 256, 256, 256}, {1, 2, 3})) == std::vector<std::size_t>{0, 2, 3, 5});
  CHECK(steps_in_slabs(filter_graph({768, 512, 1024}, {0, 1, 2}, DType::float32, true)) ==
        std::vector<std::size_t>{0, 2, 3, 5});
  CHECK(steps_in_slabs(filter_graph({4096, 4096}, {0, 1})).empty());
}

TEST_CASE("thin slabs share one launch") {
  const Expected small{.kernels = 5, .cache_bytes = 5300000, .processors = 8};
  const Graph graph = filter_graph({41, 128, 256}, {0, 1, 2});
  CHECK(generate_wavefronts(checked_plan(graph, small), true).size() == 4);
}

TEST_CASE("a filter on rows that the cache cannot hold asks for later ones, up to the last") {
  const Graph graph = filter_graph({23, 3000}, {1});
  const Plan plan = checked_plan(graph, {.kernels = 1, .cache_bytes = 200000, .processors = 4});
  CHECK(generate(plan, plan.steps[0]).value().launches[0].source.find("load_into_cache") != std::string::npos);
}

}  // namespace
}  // namespace wavefuse::core::test
