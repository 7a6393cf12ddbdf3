#include <doctest/doctest.h>

#include <numeric>

#include "kernels/graphs.hpp"
#include "target/cuda/codegen/generate.hpp"

namespace wavefuse::core::test {
namespace {

NodeId spectrum(Builder& b, const Shape& shape, const Axes& axes) {
  return b.fft(b.input(DType::complex64, shape), FftKind::forward, axes);
}

TEST_CASE("a power spectrum reads its samples in one kernel, and sums its parts in another") {
  check(psd_graph(50000, 256, 256, false), {2});
  check(psd_graph(100000, 4096, 2048, true), {2});
  check(psd_graph(3000, 100, 70, true));
}

TEST_CASE("shifts, crops and padding fuse on either side of a transform") {
  check(graph_of([](Builder& b) { return b.roll(b.roll(spectrum(b, {3, 30, 64}, {1, 2}), 1, 15), 2, 32); }), {1});
  check(graph_of([](Builder& b) { return b.roll(b.roll(spectrum(b, {200, 256}, {0, 1}), 0, 100), 1, 128); }), {2});
  check(graph_of([](Builder& b) { return b.roll(spectrum(b, {32768}, {0}), 0, 16384); }), {2});
  check(graph_of([](Builder& b) {
          return b.slice(b.slice(spectrum(b, {9, 512}, {1}), 1, 100, 300), 0, 7, 3, -2);
        }),
        {1});
  check(graph_of([](Builder& b) { return b.slice(spectrum(b, {9, 512}, {1}), 1, 5, 11, 3); }), {1});
  check(graph_of([](Builder& b) { return b.transpose(spectrum(b, {41, 128}, {1}), {1, 0}); }), {1});
  check(graph_of([](Builder& b) {
          return b.fft(b.pad(b.roll(spectrum(b, {5, 48}, {1}), 1, 24), 1, 8, 8), FftKind::inverse, {1});
        }),
        {1});
}

TEST_CASE("overlap-save is one kernel") {
  check(graph_of([](Builder& b) {
          const NodeId frames = b.frame(b.pad(b.input(DType::complex64, {2, 5000}), 1, 32, 152), 1, 256, 224);
          const NodeId taps = b.fft(b.pad(b.map(WF_MAP_SIN, {b.iota(33)}), 0, 0, 223), FftKind::forward, {0});
          const NodeId blocks = b.fft(times(b, b.fft(frames, FftKind::forward, {2}), taps), FftKind::inverse, {2});
          return b.slice(b.reshape(b.slice(blocks, 2, 32, 224), {2, -1}), 1, 3, 4997);
        }),
        {1});
}

// Frames, their filtered spectra, and the sum of the overlapping parts.
Graph overlap_add_graph(const Sizes& sizes, std::int64_t hop, std::int64_t parts, DType dtype) {
  return graph_of([&](Builder& b) {
    const bool real = !is_complex(dtype);
    const NodeId x = b.input(dtype, shape_of(sizes));
    const NodeId frames = windowed(b, b.frame(b.pad(x, 1, hop, hop), 1, hop * parts, hop));
    const NodeId bins = b.fft(frames, real ? FftKind::real_forward : FftKind::forward, {2});
    const NodeId gated =
        times(b, bins, b.map(WF_MAP_COS, {b.map(WF_MAP_DIVIDE, {b.map(WF_MAP_ABS, {bins}), b.length(hop)})}));
    const NodeId back = b.fft(gated, real ? FftKind::real_inverse : FftKind::inverse, {2}, hop * parts);
    const NodeId squares = b.frame(b.pad(back, 1, parts - 1, parts - 1), 1, parts, 1);
    const NodeId pieces = b.reshape(squares, {sizes[0], -1, parts * parts, hop});
    return b.reshape(b.reduce(b.slice(pieces, 2, parts - 1, parts, parts - 1), ReduceOp::sum, {2}), {sizes[0], -1});
  });
}

TEST_CASE("overlap-add joins the kernel of its transforms, however many frames there are") {
  check(overlap_add_graph({2, 40000}, 64, 4, DType::float32), {1});
  check(overlap_add_graph({1, 33333}, 50, 3, DType::float64), {1});
  check(overlap_add_graph({3, 20011}, 48, 2, DType::complex64), {1});
}

TEST_CASE("a transform that two kernels need is computed in each, if that is cheaper than storing it") {
  const Graph graph = graph_of([](Builder& b) {
    const NodeId bins = spectrum(b, {40, 256}, {1});
    b.output(b.reduce(b.map(WF_MAP_ABS2, {bins}), ReduceOp::max, {1}));
    return b.fft(windowed(b, bins), FftKind::inverse, {1});
  });
  check(graph, {2});
  CHECK(make_plan(graph, typical_gpu("sm_90")).arena_bytes == 0);
}

TEST_CASE("transforms over different axes, or of different inputs, share a kernel") {
  check(graph_of([](Builder& b) {
          return b.fft(windowed(b, spectrum(b, {3, 32, 24}, {1})), FftKind::inverse, {2});
        }),
        {1});
  check(graph_of([](Builder& b) {
          const NodeId first = spectrum(b, {5, 1024}, {1});
          return b.fft(times(b, first, b.map(WF_MAP_CONJ, {spectrum(b, {5, 1024}, {1})})), FftKind::inverse, {1});
        }),
        {1});
  check(graph_of([](Builder& b) {
          const NodeId power = b.map(WF_MAP_ABS2, {spectrum(b, {19, 360}, {1})});
          return b.map(WF_MAP_DIVIDE, {power, b.reduce(power, ReduceOp::max, {1})});
        }),
        {1});
  check(graph_of([](Builder& b) {
          return b.fft(b.fft(spectrum(b, {3, 512}, {1}), FftKind::forward, {1}), FftKind::inverse, {1});
        }),
        {1});
}

TEST_CASE("an inverse leaves a spectrum that is also an output whole") {
  check(graph_of([](Builder& b) {
          const NodeId bins = b.fft(b.input(DType::float32, {6, 10}), FftKind::real_forward, {0, 1});
          b.output(bins);
          b.output(bins);
          return b.fft(bins, FftKind::real_inverse, {0, 1}, 10);
        }),
        {3});
}

TEST_CASE("reductions along any axes") {
  const std::vector<std::pair<Shape, Axes>> cases{{{100003}, {0}},      {{7, 1000}, {1}},  {{1001, 3}, {1}},
                                                  {{1003, 37}, {0}},    {{20001, 2}, {0}}, {{5, 6, 7, 8}, {0, 2}},
                                                  {{300, 301}, {0, 1}}, {{4, 0, 3}, {1}}};
  for (const auto& each : cases) {
    INFO(to_string(each.first));
    check(graph_of([&](Builder& b) {
      const NodeId x = b.input(DType::complex64, each.first);
      if (element_count(each.first) != 0) b.output(b.reduce(b.map(WF_MAP_REAL, {x}), ReduceOp::min, each.second));
      return b.reduce(b.map(WF_MAP_ADD, {x, b.scalar(1.0)}), ReduceOp::sum, each.second);
    }));
  }
  check(graph_of([](Builder& b) { return b.argmax(b.input(DType::int16, {3, 50, 70}), {1, 2}); }));
  // Long searches go in groups that overlap.
  check(graph_of([](Builder& b) { return b.argmax(b.input(DType::int8, {40009}), {0}); }));
  check(graph_of([](Builder& b) { return b.argmax(b.input(DType::float32, {1009, 9}), {0}); }));
  check(graph_of([](Builder& b) { return b.argmax(b.input(DType::float64, {2, 20011}), {1}); }));
  // With ties, of which the first in the order of the listed axes wins.
  check(graph_of([](Builder& b) { return b.argmax(b.input(DType::int8, {3, 50, 70}), {2, 1}); }));
}

TEST_CASE("a long sum down a few columns is finished before it is spread over them") {
  const Graph graph = graph_of([](Builder& b) {
    const NodeId x = b.input(DType::float32, {3637, 40});
    return b.map(WF_MAP_SUBTRACT, {x, b.reduce(x, ReduceOp::sum, {0})});
  });
  const Plan plan = make_plan(graph, typical_gpu("sm_90"));
  CHECK(std::get<Kernel>(plan.steps.back().work).phases.empty());
  check(graph, {.kernels = 3});
}

TEST_CASE("views and maps are one kernel") {
  check(graph_of([](Builder& b) { return b.transpose(b.input(DType::int16, {3, 131, 77}), {0, 2, 1}); }), {1});
  check(graph_of([](Builder& b) {
          const NodeId x = b.input(DType::float32, {7, 30});
          const NodeId both =
              b.concat({b.slice(x, 1, 29, 10, -3), b.pad(b.roll(x, 0, 3), 1, 2, 1), b.input(DType::uint8, {7, 2})}, 1);
          const NodeId looked_up =
              b.gather(b.reshape(both, {15, 21}), times(b, b.input(DType::float32, {9}), b.scalar(32.0)), 1);
          return windowed(b, b.frame(looked_up, 0, 4, 3));
        }),
        {1});
}

TEST_CASE("every scalar operation") {
  check(graph_of([](Builder& b) {
    const NodeId x = b.input(DType::float64, {101});
    const NodeId y = b.map(WF_MAP_ABS, {b.input(DType::float64, {101})});
    std::vector<NodeId> results{b.map(WF_MAP_WHERE, {b.map(WF_MAP_FLOOR, {x}), x, y})};
    for (int op = WF_MAP_NEGATE; op <= WF_MAP_NOT; op++) results.push_back(b.map(op, {y}));
    for (int op = WF_MAP_ADD; op <= WF_MAP_OR; op++) results.push_back(b.map(op, {y, x}));
    for (NodeId& result : results)
      result = b.map(WF_MAP_DIVIDE, {result, b.map(WF_MAP_ADD, {b.map(WF_MAP_ABS, {result}), y})});
    b.output(b.random(DType::int16, {101}, 7));
    return b.concat(results, 0);
  }));
}

TEST_CASE("a spectrum that many rows read is stored finished") {
  const Graph graph = graph_of([](Builder& b) {
    const auto bins = [&](const Shape& shape) {
      return b.fft(b.input(DType::float32, shape), FftKind::real_forward, {2});
    };
    const NodeId signal = bins({19, 3, 4096});
    return b.fft(times(b, signal, bins({1, 3, 4096})), FftKind::real_inverse, {2}, 4096);
  });
  check(graph, {2});
  const Plan plan = make_plan(graph, typical_gpu("sm_90"));
  CHECK(plan.buffers[buffers_written(plan.steps.front()).front()].bytes() == 3 * 2049 * 8);
}

TEST_CASE("a large batch of 1000 points takes two rounds, with a last block that is not full") {
  const Graph graph = filter_graph({271, 1000}, {1});
  Target card = typical_gpu("sm_90");
  card.processors = 2;
  const Plan plan = make_plan(graph, card);
  CHECK(kernel_text(plan, plan.steps.front()).find("butterflies<40,") != std::string::npos);
  const std::vector<Values> inputs = random_inputs(graph);
  const Values answer = reference(graph, inputs).front();
  for (const std::unique_ptr<Device>& device : devices()) {
    const Target& own = device->info().target;
    if (!own.gpu || own.tile_bytes < card.tile_bytes) continue;
    CHECK(relative_error(run(*device, graph, plan, inputs).front(), answer) <= 1e-6);
  }
}

TEST_CASE("steps that pass on little are not run in tiles") {
  const Graph sums = graph_of([](Builder& b) {
    return b.reduce(b.input(DType::float32, {4000, 50000}), ReduceOp::sum, {1});
  });
  const Plan plan = make_plan(sums, typical_gpu("sm_90"));
  CHECK(plan.steps.size() == 2);
  CHECK(!plan.tiles);
}

TEST_CASE("a new signal length changes no kernel's text") {
  const auto text = [](std::int64_t samples) {
    const Plan plan = make_plan(psd_graph(samples, 1024, 512, true), typical_gpu("sm_90"));
    return kernel_text(plan, plan.steps.front());
  };
  CHECK((text(1100001) == text(1234567)));
}

TEST_CASE("passes of a transform run in place, in the output") {
  for (const Sizes& sizes : {Sizes{1024, 65536}, Sizes{4, 4096, 4096}, Sizes{4, 256, 256, 256}}) {
    Axes axes(sizes.size() - 1);
    std::iota(axes.begin(), axes.end(), 1);
    CHECK(make_plan(filter_graph(sizes, axes), typical_gpu("sm_90")).arena_bytes == 0);
  }
  const Plan plan = make_plan(
      graph_of([](Builder& b) {
        const NodeId bins = b.fft(b.input(DType::float32, {768, 512, 1024}), FftKind::real_forward, {0, 1, 2});
        return b.fft(times(b, bins, b.scalar(0.3)), FftKind::real_inverse, {0, 1, 2}, 1024);
      }),
      typical_gpu("sm_90"));
  CHECK(plan.steps.size() == 5);
  CHECK(peak_bytes(plan) * 10 <= plan.buffers.front().bytes() * 31);
}

}  // namespace
}  // namespace wavefuse::core::test
