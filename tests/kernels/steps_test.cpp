// The GPU's own steps for matrix products and convolutions, and the maps and views that fuse with them.
#include <doctest/doctest.h>

#include <cmath>

#include "ir/ops/contract.hpp"
#include "kernels/graphs.hpp"

namespace wavefuse::core::test {
namespace {

void check_one_step(const Graph& graph, std::string_view operation) {
  const Plan plan = make_plan(graph, typical_gpu("sm_90"));
  REQUIRE(plan.steps.size() == 1);
  CHECK(std::get<FusedStep>(plan.steps[0].work).op->traits.name == operation);
  check(graph);
}

NodeId summed_products(Builder& b, NodeId x, NodeId y, int axis) {
  return b.reduce(times(b, x, y), ReduceOp::sum, {axis});
}

TEST_CASE("a broadcast multiply and a sum is one matrix product, in any layout") {
  struct Case {
    Shape a, b;
    int axis;
    DType a_type, b_type;
  };
  for (const Case& each : std::vector<Case>{{{67, 37, 1}, {37, 131}, 1, DType::complex64, DType::complex64},
                                            {{3, 83, 1, 41}, {3, 1, 29, 41}, 3, DType::float32, DType::float32},
                                            {{101, 13, 1}, {101, 1, 211}, 0, DType::float32, DType::complex64},
                                            {{1, 70, 75}, {53, 1, 75}, 2, DType::complex128, DType::float64},
                                            {{2, 251, 1, 77}, {2, 1, 101, 77}, 3, DType::float32, DType::float32},
                                            {{99, 55, 1}, {99, 1, 379}, 0, DType::complex64, DType::complex64},
                                            {{47, 1, 90}, {1, 65, 90}, 2, DType::complex64, DType::int16},
                                            {{3, 83, 1, 41}, {3, 1, 70, 41}, 3, DType::float64, DType::float64},
                                            {{101, 13, 1}, {101, 1, 211}, 0, DType::float64, DType::float64},
                                            {{167, 7, 1}, {7, 231}, 1, DType::float64, DType::float64}}) {
    check_one_step(graph_of([&](Builder& b) {
                     const NodeId x = b.input(each.a_type, each.a);
                     return b.map(
                         WF_MAP_ABS2,
                         {summed_products(b, x, b.map(WF_MAP_CONJ, {b.input(each.b_type, each.b)}), each.axis)});
                   }),
                   "contract");
  }
}

TEST_CASE("a long sum of products is shared among blocks") {
  check(graph_of([](Builder& b) {
          const NodeId x = b.input(DType::complex64, {12, 1, 5003});
          return summed_products(b, x, b.map(WF_MAP_CONJ, {b.transpose(x, {1, 0, 2})}), 2);
        }),
        {.kernels = 2});
  check(graph_of([](Builder& b) {
          const NodeId x = b.input(DType::float64, {12, 1, 5003});
          return summed_products(b, x, b.input(DType::float64, {1, 17, 5003}), 2);
        }),
        {.kernels = 2});
}

TEST_CASE("an infinite factor gives an infinite sum, and spoils nothing else") {
  const Graph graph = graph_of([](Builder& b) {
    const NodeId x = b.input(DType::float32, {16, 9});
    return b.apply(op::Contract{}, {x, b.input(DType::float32, {16, 9})});
  });
  std::vector<Values> inputs(2, Values(144, 1));
  inputs[0][10] = INFINITY;
  for (const std::unique_ptr<Device>& device : devices()) {
    const Values got = run(*device, graph, make_plan(graph, device->info().target), inputs).front();
    for (int i = 0; i < 256; i++) CHECK(got[i].real() == (i / 16 == 1 ? INFINITY : 9));
  }
}

TEST_CASE("a direct convolution is one step, with its crop and the maps around it") {
  struct Case {
    Shape signal, taps;
    Axes axes;
    DType dtype;
    std::int64_t up = 1, down = 1;
  };
  for (const Case& each : std::vector<Case>{{{2, 71, 67}, {5, 4}, {1, 2}, DType::float32},
                                            {{2, 37, 45}, {2, 3, 3}, {1, 2}, DType::complex64},
                                            {{6, 19, 33}, {3, 2, 3}, {0, 1, 2}, DType::float64},
                                            {{83, 3, 7}, {9, 1, 1}, {0}, DType::float32},
                                            {{29, 31, 3}, {3, 3, 1}, {0, 1}, DType::float32},
                                            {{3, 2503}, {3, 7}, {1}, DType::float32},
                                            {{4001, 2}, {33, 1}, {0}, DType::complex64, 1, 4},
                                            {{2, 1009}, {41}, {1}, DType::float32, 3, 2},
                                            {{2, 1009}, {5}, {1}, DType::float64, 6, 4},
                                            {{2, 5003}, {701}, {1}, DType::float32, 160, 147},
                                            {{1201}, {999}, {0}, DType::complex64, 301, 200},
                                            {{5, 15, 27}, {301}, {2}, DType::complex64, 17, 19},
                                            {{67, 211}, {90}, {1}, DType::float32, 29, 15},
                                            {{70, 100}, {9}, {1}, DType::float64},
                                            {{301, 41}, {461, 1}, {0}, DType::float32, 23, 7},
                                            {{3, 57, 307}, {1, 91, 1}, {1}, DType::complex64, 2, 9},
                                            {{2, 19, 13}, {1, 40, 1}, {1}, DType::float64, 6, 4},
                                            {{3001}, {130}, {0}, DType::float32, 13, 40}}) {
    check_one_step(graph_of([&](Builder& b) {
                     const NodeId signal = b.map(WF_MAP_CONJ, {b.input(each.dtype, each.signal)});
                     NodeId x =
                         b.convolve(signal, b.input(real_type(each.dtype), each.taps), each.axes, each.up, each.down);
                     for (const int axis : each.axes) x = b.slice(x, axis, 2, b[x].shape[axis] - 3);
                     return b.map(WF_MAP_ADD, {x, b.index(x, 0)});
                   }),
                   "convolve");
  }
}

TEST_CASE("resampling down columns keeps an infinite sample to the results that it reaches") {
  const Graph graph = graph_of([](Builder& b) {
    const NodeId x = b.input(DType::float32, {40, 16});
    return b.convolve(x, b.input(DType::float32, {9, 1}), {0}, 3, 2);
  });
  std::vector<Values> inputs{Values(640, 0), Values(9, 1)};
  inputs[0][20 * 16 + 5] = INFINITY;
  for (const std::unique_ptr<Device>& device : devices()) {
    if (!device->info().target.gpu) continue;  // the CPU pads its phases with zeros, as SciPy does
    const Values got = run(*device, graph, make_plan(graph, device->info().target), inputs).front();
    for (int i = 0; i < std::ssize(got); i++)
      CHECK(got[i].real() == (i % 16 == 5 && i / 16 >= 30 && i / 16 <= 34 ? INFINITY : 0));
  }
}

TEST_CASE("a convolution computes only the results that are read") {
  struct Case {
    std::int64_t samples, taps, down, first, count;
    DType dtype = DType::float32;
  };
  for (const Case& each : std::vector<Case>{{9001, 8900, 1, 8899, 102},
                                            {9001, 7000, 3, 0, 37, DType::complex64},
                                            {6000, 9001, 1, 14950, 50, DType::float64},
                                            {3001, 1500, 1, 1499, 1502},
                                            {20011, 300, 2, 4001, 3000},
                                            {503, 7, 1, 499, 3, DType::complex64}}) {
    check(graph_of([&](Builder& b) {
      const NodeId all =
          b.convolve(b.input(each.dtype, {2, each.samples}), b.input(each.dtype, {1, each.taps}), {1}, 1, each.down);
      return b.slice(all, 1, each.first, each.count);
    }));
  }
  check(graph_of([](Builder& b) {
    const NodeId all = b.convolve(b.input(DType::float32, {70, 91}), b.input(DType::float32, {60, 77}), {0, 1});
    return b.slice(b.slice(all, 0, 59, 11), 1, 76, 15);
  }));
}

TEST_CASE("a large real convolution over two axes takes its blocks in pairs") {
  check(graph_of([](Builder& b) {
    const NodeId image = b.input(DType::float32, {150, 260});
    return b.convolve(image, b.input(DType::float32, {33, 33}), {0, 1});
  }));
}

}  // namespace
}  // namespace wavefuse::core::test
