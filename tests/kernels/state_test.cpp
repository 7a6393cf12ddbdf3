#include <doctest/doctest.h>

#include "kernels/harness.hpp"

namespace wavefuse::core::test {
namespace {

// A delay line of two runs, whose second place starts as sevens.
Graph delay_line(bool starts) {
  return graph_of([&](Builder& b) {
    const NodeId x = b.input(DType::float32, {3});
    const NodeId near = b.state(b.zeros(DType::float32, {3}), false);
    const NodeId far = b.state(b.broadcast(b.cast(b.scalar(7.0), DType::float32), {3}), starts);
    b.carry(near, x);
    b.carry(far, near);
    return b.map(WF_MAP_SUBTRACT, {x, far});
  });
}

TEST_CASE("a state has its first value, and then what the last run carried") {
  for (const std::unique_ptr<Device>& device : devices()) {
    INFO(device->info().name);
    std::vector<std::byte> bytes(12);
    std::vector<std::unique_ptr<Allocation>> memory;
    for (int i = 0; i < 4; i++) device->upload(bytes, memory.emplace_back(device->allocate(12))->span(), {});
    device->synchronize({});
    const auto first = device->compile(make_plan(delay_line(true), device->info().target), {});
    const auto later = device->compile(make_plan(delay_line(false), device->info().target), {});

    const std::vector<Values> expected{{-6, -5, -4}, {2, 4, 6}, {2, 4, 6}, {2, 4, 6}, {2, 4, 6}};
    for (int turn = 1; turn <= 5; turn++) {
      bytes = encode({1.0L * turn, 2.0L * turn, 3.0L * turn}, DType::float32);
      device->upload(bytes, memory[0]->span(), {});
      (turn == 1 ? first : later)
          ->run({{memory[0]->span(), memory[1]->span(), memory[2]->span()}, {memory[3]->span()}});
      device->download(memory[3]->span(), bytes, {});
      device->synchronize({});
      CHECK((decode(bytes, DType::float32) == expected[turn - 1]));
    }
  }
}

}  // namespace
}  // namespace wavefuse::core::test
