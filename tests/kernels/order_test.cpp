// Sorting, medians and sliding sums, on every device at hand.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "ir/ops/median.hpp"
#include "ir/ops/window_sum.hpp"
#include "kernels/harness.hpp"

namespace wavefuse::core::test {
namespace {

bool sorts_before(std::complex<long double> a, std::complex<long double> b) {
  return std::isnan(b.real()) ? !std::isnan(a.real()) : a.real() < b.real();
}

// With ties, both infinities, and a NaN of each sign.
Values awkward_values(const Graph& graph) {
  Values values = random_inputs(graph).front();
  if (is_integer(graph[graph.inputs[0]].dtype)) {
    for (auto& value : values) value -= 64;
    return values;
  }
  for (std::size_t i = 0; i < values.size(); i += 3) values[i] = std::round(4 * values[i].real());
  std::size_t place = 0;
  for (const float special : {INFINITY, NAN, -INFINITY, -NAN}) values[(place += 101) % values.size()] = special;
  return values;
}

void check_each_value(const Graph& graph, const Values& input, const Values& exact) {
  const DType dtype = graph[graph.outputs[0]].dtype;
  const Values expected = decode(encode(exact, dtype), dtype);
  for (const std::unique_ptr<Device>& device : devices()) {
    INFO(device->info().name, " ", to_string(graph[graph.inputs[0]].shape));
    const Values got = run(*device, graph, make_plan(graph, device->info().target), {input}).front();
    CHECK(std::ranges::equal(got, expected, [](auto a, auto b) { return !sorts_before(a, b) && !sorts_before(b, a); }));
  }
}

void check_sort(DType dtype, const Sizes& sizes) {
  const Graph graph = graph_of([&](Builder& b) { return b.apply(op::Sort{}, {b.input(dtype, shape_of(sizes))}); });
  const Values input = awkward_values(graph);
  Values sorted = input;
  for (auto row = sorted.begin(); row != sorted.end(); row += sizes[1]) std::sort(row, row + sizes[1], sorts_before);
  check_each_value(graph, input, sorted);
}

TEST_CASE("rows of any length are sorted, with NaN last") {
  for (const DType dtype : {DType::float32, DType::float64, DType::int64}) {
    for (const Sizes& sizes : std::vector<Sizes>{{7, 1}, {1500, 3}, {300, 13}, {41, 100}, {2, 4097}, {1, 12011}}) {
      check_sort(dtype, sizes);
    }
  }
}

TEST_CASE("rows that are long enough are sorted by their bytes") {
  for (const auto& [dtype, sizes] :
       std::vector<std::pair<DType, Sizes>>{{DType::float32, {3, 16411}}, {DType::float64, {1, 262147}}}) {
    check_sort(dtype, sizes);
  }
}

TEST_CASE("the median of a box is right whether it is small, slides or spans its axes") {
  constexpr std::int64_t rows = 23;
  constexpr std::int64_t columns = 71;
  DType dtype = DType::float32;
  for (const Sizes& box : std::vector<Sizes>{
           {3, 3}, {1, 4}, {1, 31}, {7, 6}, {9, 11}, {13, 10}, {1, columns}, {rows, 2}, {rows, columns}}) {
    dtype = floating_type(false, !is_double(dtype));
    const Graph graph = graph_of([&](Builder& b) {
      return b.apply(op::Median{box}, {b.input(dtype, {rows, columns})});
    });
    const Values input = awkward_values(graph);
    Values medians;
    for (std::int64_t first = 0; first < (rows - box[0] + 1) * columns; first++) {
      if (first % columns + box[1] > columns) continue;
      Values cells;
      for (std::int64_t i = 0; i < box[0] * box[1]; i++)
        cells.push_back(input[first + i / box[1] * columns + i % box[1]]);
      std::ranges::sort(cells, sorts_before);
      const long double middle = (cells[cells.size() / 2].real() + cells[(cells.size() - 1) / 2].real()) / 2;
      medians.push_back(std::isnan(cells.back().real()) ? cells.back() : middle);
    }
    check_each_value(graph, input, medians);
  }
}

TEST_CASE("a sliding sum takes the cells at its distances") {
  for (const op::WindowSum& sum : std::vector<op::WindowSum>{{0, 0, 1}, {0, 3, 9}, {1, 0, 20}, {1, 7, 7}}) {
    const Graph graph = graph_of([&](Builder& b) {
      return b.apply(sum, {b.floating(b.input(DType::uint8, {150, 70}))});
    });
    const Values input = random_inputs(graph).front();
    const std::int64_t stride = sum.axis == 0 ? 70 : 1;
    const std::int64_t width = length_of(graph[graph.outputs[0]], 1);
    Values sums(count_of(graph[graph.outputs[0]]));
    for (std::int64_t i = 0; i < std::ssize(sums); i++) {
      for (std::int64_t k = 0; k <= 2 * sum.reach; k++) {
        if (std::abs(k - sum.reach) >= sum.nearest) sums[i] += input[i / width * 70 + i % width + k * stride];
      }
    }
    check_each_value(graph, input, sums);
  }
}

}  // namespace
}  // namespace wavefuse::core::test
