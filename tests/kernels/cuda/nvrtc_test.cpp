#include <doctest/doctest.h>

#include "ir/ops/contract.hpp"
#include "ir/ops/median.hpp"
#include "kernels/graphs.hpp"
#include "target/cuda/codegen/generate.hpp"
#include "target/cuda/codegen/wavefront.hpp"
#include "target/cuda/compiler.hpp"

namespace wavefuse::core::test {
namespace {

TEST_CASE("generated kernels fit and compile on each architecture") {
  const std::vector<Graph> graphs{filter_graph({9, 64, 128}, {1, 2}),
                                  filter_graph({9, 23, 67}, {1, 2}),
                                  filter_graph({9, 1000}, {1}, DType::float64, true),
                                  psd_graph(1 << 20, 1024, 512, true),
                                  graph_of([](Builder& b) {
                                    const NodeId x = b.input(DType::float32, {9000});
                                    return b.scatter(b.scan(x, 0, {{1, 2, 1, 1, 0.4, 0.3}}), x, 7);
                                  }),
                                  graph_of([](Builder& b) {
                                    const NodeId x = b.input(DType::complex64, {300, 128, 200});
                                    return b.apply(op::Contract{}, {x, b.input(DType::float32, {300, 64, 200})});
                                  }),
                                  graph_of([](Builder& b) {
                                    const NodeId x = b.input(DType::float32, {900, 40});
                                    return b.convolve(x, b.input(DType::float32, {61, 1}), {0}, 3, 2);
                                  }),
                                  functions_graph(DType::float32),
                                  graph_of([](Builder& b) {
                                    const NodeId sorted = b.apply(op::Sort{}, {b.input(DType::float64, {9000})});
                                    return b.apply(op::Median{{101}}, {b.cast(sorted, DType::float32)});
                                  })};
  const Plan tiled = make_plan(filter_graph({999, 256, 256}, {1, 2}), typical_gpu("sm_90"));
  for (const int arch : {75, 80, 86, 89, 90, 100, 120}) {
    if (arch >= 100 && std::stod(cuda::nvrtc_version()) < 12.8) {
      MESSAGE("skipped: this NVRTC is too old for sm_", arch);
      continue;
    }
    std::vector<std::string> sources;
    for (const Graph& graph : graphs) {
      const Plan plan = make_plan(graph, typical_gpu("sm_" + std::to_string(arch)));
      for (const Step& step : plan.steps) {
        const Launch launch = generate(plan, step).value().launches.front();
        CHECK(launch.shared_bytes <= plan.target.tile_bytes);
        sources.push_back(launch.source);
      }
    }
    const Graph long_row = graph_of([](Builder& b) { return b.apply(op::Sort{}, {b.input(DType::float32, {90000})}); });
    const Plan radix = make_plan(long_row, typical_gpu("sm_" + std::to_string(arch)));
    for (const GeneratedStep passes = generate(radix, radix.steps.front()).value(); const int i : {0, 1, 2})
      sources.push_back(passes.launches[i].source);
    const Plan pack = make_plan(pack_graph(9000, DType::float32), typical_gpu("sm_" + std::to_string(arch)));
    sources.push_back(kernel_text(pack, pack.steps.front()));
    sources.push_back(generate_wavefronts(tiled, true).at(2).launches.back().source);
    for (const std::string& cubin : cuda::compile_all(sources, arch)) CHECK(cubin.substr(1, 3) == "ELF");
  }
}

}  // namespace
}  // namespace wavefuse::core::test
