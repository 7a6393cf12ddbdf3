#include <doctest/doctest.h>

#include "kernels/graphs.hpp"

namespace wavefuse::core::test {
namespace {

void check_pack(std::int64_t length, DType keep_type, const std::function<long double(std::int64_t)>& keep_at) {
  const Graph graph = pack_graph(length, keep_type);
  std::vector<Values> inputs = random_inputs(graph);
  std::vector<Values> expected(4);
  for (std::int64_t i = 0; i < length; i++) {
    inputs[0][i] = keep_at(i);
    if (keep_at(i) == 0) continue;
    expected[1].emplace_back(i);
    expected[2].insert(expected[2].end(), inputs[1].begin() + 3 * i, inputs[1].begin() + 3 * i + 3);
    expected[3].push_back(inputs[2][i]);
  }
  expected[0].emplace_back(expected[1].size());
  for (const std::unique_ptr<Device>& device : devices()) {
    INFO(device->info().name, ", length ", length);
    std::vector<Values> outputs = run(*device, graph, make_plan(graph, device->info().target), inputs);
    for (std::size_t i = 0; i < outputs.size(); i++) {
      outputs[i].resize(expected[i].size());
      CHECK((outputs[i] == expected[i]));
    }
  }
}

TEST_CASE("a compaction keeps its order, with no events, some and all") {
  for (const std::int64_t length : {0, 1, 2047, 2049, 70001}) {
    check_pack(length, DType::float32, [](std::int64_t i) { return i * i % 7 == 2 ? -0.5L : -0.0L; });
  }
  check_pack(5003, DType::float32, [](std::int64_t) { return 0; });
  check_pack(5003, DType::float32, [](std::int64_t) { return 1; });
  // More tiles than a block has threads.
  check_pack(530003, DType::uint8, [](std::int64_t i) { return i % 1021 < 3 || i == 530002 ? 16 : 0; });
}

}  // namespace
}  // namespace wavefuse::core::test
