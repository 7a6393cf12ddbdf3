#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "kernels/graphs.hpp"

namespace wavefuse::core::test {
namespace {

TEST_CASE("each named function is computed in both precisions") {
  for (const DType dtype : {DType::float32, DType::float64}) check(functions_graph(dtype));
}

// Each single result must lie within two units in the last place.
void check_each(int op, const std::vector<Values>& inputs, const std::function<long double(std::size_t)>& exact) {
  const Graph graph = graph_of([&](Builder& b) {
    std::vector<NodeId> args;
    args.reserve(inputs.size());
    for (const Values& input : inputs) args.push_back(b.input(DType::float32, {std::ssize(input)}));
    return b.map(op, args);
  });
  for (const auto& device : devices()) {
    const Values got = run(*device, graph, make_plan(graph, device->info().target), inputs).front();
    for (std::size_t i = 0; i < got.size(); i++) {
      const auto rounded = static_cast<float>(exact(i));
      const long double value = got[i].real();
      const long double unit = std::ldexp(1.0L, std::clamp(std::ilogb(rounded), -126, 127) - 23);
      const bool alike =
          std::isnan(rounded) ? std::isnan(value) : value == rounded || std::abs(value - exact(i)) <= 2 * unit;
      CHECK_MESSAGE(alike, device->info().name, " gives ", value, " and not ", rounded, " for ", inputs[0][i].real());
    }
  }
}

Values extremes() {
  using Limits = std::numeric_limits<float>;
  Values values{0, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  for (int exponent = -147; exponent < 128; exponent += 7) values.emplace_back(std::ldexp(-1.37F, exponent));
  return values;
}

TEST_CASE("sines and cosines keep their digits near their zeros, and at any distance") {
  Values angles = extremes();
  for (int quarters = -6000; quarters < 6000; quarters++) {
    angles.emplace_back(static_cast<float>(quarters * std::numbers::pi / 2));
    angles.emplace_back(static_cast<float>(quarters * 0.0137));
  }
  check_each(WF_MAP_SIN, {angles}, [&](std::size_t i) { return std::sin(angles[i].real()); });
  check_each(WF_MAP_COS, {angles}, [&](std::size_t i) { return std::cos(angles[i].real()); });
}

TEST_CASE("a hypotenuse neither overflows nor underflows") {
  Values first;
  Values second;
  for (const auto a : extremes()) {
    for (const auto b : extremes()) {
      first.push_back(a);
      second.push_back(b);
    }
  }
  check_each(WF_MAP_HYPOT, {first, second},
             [&](std::size_t i) { return std::hypot(first[i].real(), second[i].real()); });
}

}  // namespace
}  // namespace wavefuse::core::test
