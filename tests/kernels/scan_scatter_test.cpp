#include <doctest/doctest.h>

#include <cmath>

#include "ir/ops/scan.hpp"
#include "kernels/harness.hpp"
#include "main/gpu_cases.hpp"

namespace wavefuse::core::test {
namespace {

using Sections = std::vector<std::array<double, 6>>;

const Sections running_sum{{1, 0, 0, 1, -1, 0}};
// Poles close to the unit circle, which remember for thousands of samples.
const Sections ringing{{0.5, 0.2, -0.3, 1, -1.2, 0.998}, {1, 2, 1, 1, 0.4, 0.3}, {0.1, 0.1, 0, 1, -0.999, 0}};

Values filtered(Values x, const Sizes& sizes, int axis, const Sections& sections) {
  const std::int64_t stride = dense_strides(sizes)[axis];
  for (const auto& [b0, b1, b2, a0, a1, a2] : sections) {
    Values y(x.size());
    for (std::int64_t i = 0; i < std::ssize(x); i++) {
      const auto term = [&](const Values& from, std::int64_t lag, long double weight) {
        return i / stride % sizes[axis] < lag || weight == 0 ? 0 : from[i - lag * stride] * weight;
      };
      y[i] = term(x, 0, b0) + term(x, 1, b1) + term(x, 2, b2) - term(y, 1, a1) - term(y, 2, a2);
    }
    x = y;
  }
  return x;
}

void on_each_device(const Graph& graph, const std::vector<Values>& inputs, const std::function<void(Values)>& test) {
  for (const std::unique_ptr<Device>& device : devices()) {
    INFO(device->info().name);
    test(run(*device, graph, make_plan(graph, device->info().target), inputs).front());
  }
}

TEST_CASE("scans match the difference equation") {
  struct Case {
    Sizes sizes;
    int axis;
    DType dtype;
    Sections sections;
  };
  for (const Case& each : std::vector<Case>{{{1}, 0, DType::float32, ringing},
                                            {{140001}, 0, DType::float32, ringing},
                                            {{3, 5003}, 1, DType::complex64, ringing},
                                            {{2, 140001, 3}, 1, DType::float32, running_sum},
                                            {{1100003}, 0, DType::complex128, {{0.2, 0.4, 0.2, 1, -0.5, 0.3}}},
                                            {{4300001}, 0, DType::float32, {{1, 0, 0, 1, -0.9999999, 0}}},
                                            {{2, 2500, 3}, 1, DType::float64, ringing},
                                            {{70, 37}, 0, DType::complex128, running_sum},
                                            {{300, 40}, 0, DType::float32, ringing},
                                            {{210, 9001}, 1, DType::float32, running_sum},
                                            {{5, 3000}, 1, DType::float32, ringing},
                                            {{9, 200, 2}, 1, DType::complex64, ringing},
                                            {{3, 700}, 1, DType::float64, Sections(7, {0.2, 0.4, 0.2, 1, -0.5, 0.3})},
                                            {{1000, 3}, 1, DType::float32, ringing},
                                            {{300, 31}, 1, DType::float32, running_sum}}) {
    const Graph graph = graph_of(
        [&](Builder& b) { return b.scan(b.input(each.dtype, shape_of(each.sizes)), each.axis, each.sections); });
    const std::vector<Values> inputs = random_inputs(graph);
    const Values expected = filtered(inputs[0], each.sizes, each.axis, each.sections);
    on_each_device(graph, inputs, [&](const Values& got) {
      CHECK(relative_error(got, expected) <= (is_double(each.dtype) ? 1e-14 : 1e-7));
    });
  }
}

TEST_CASE("a scan takes in the maps and views around it") {
  const Graph graph = graph_of([](Builder& b) {
    const NodeId x = b.map(WF_MAP_ABS2, {b.transpose(b.input(DType::complex64, {301, 5}), {1, 0})});
    return b.map(WF_MAP_SQRT, {b.slice(b.scan(x, 1, running_sum), 1, 1, 300)});
  });
  CHECK(make_plan(graph, typical_gpu("sm_90")).steps.size() == 1);
  on_each_device(graph, {Values(1505, {0, 2})}, [](const Values& got) {
    for (int i = 0; i < 1500; i++) CHECK(got[i].real() == std::sqrt(4.F * static_cast<float>(i % 300 + 2)));
  });
}

TEST_CASE("a sample that is not finite spoils only what follows it in its own row") {
  const Graph graph = graph_of([](Builder& b) { return b.scan(b.input(DType::float32, {3, 3000}), 1, running_sum); });
  Values x(9000, 1);
  x[1000] = INFINITY;
  x[6040] = NAN;
  on_each_device(graph, {x}, [](const Values& got) {
    CHECK(got[999].real() == 1000);
    CHECK(got[2999].real() == INFINITY);
    CHECK(got[5999].real() == 3000);
    CHECK(got[6039].real() == 40);
    CHECK(std::isnan(got[8999].real()));
  });
}

TEST_CASE("an unstable filter stays at zero until its input starts") {
  const Graph graph = graph_of([](Builder& b) {
    return b.scan(b.input(DType::float32, {5000}), 0, {{1, 0, 0, 1, -2, 0}});
  });
  Values x(5000);
  x[4990] = 1;
  on_each_device(graph, {x}, [](const Values& got) { CHECK(got.back().real() == 512); });
}

TEST_CASE("a scan starts from its carried state, and leaves the one at its checkpoint") {
  for (const auto& each : {std::pair(20, ringing), {3001, ringing}, {40001, running_sum}}) {
    const std::int64_t length = each.first;
    const Sections& sections = each.second;
    const std::int64_t checkpoint = length - 7;
    const Graph graph = graph_of([&](Builder& b) {
      const NodeId x = b.input(DType::complex128, {length});
      op::Scan scan = *b[b.scan(x, 0, sections)].as<op::Scan>();
      scan.checkpoint = checkpoint;
      const NodeId state = b.state(b.zeros(DType::float64, {4 * std::ssize(sections)}), false);
      const std::vector<NodeId> results = b.results(b.apply(scan, {x, state}));
      b.carry(state, results[1]);
      return results[0];
    });
    Values x = random_inputs(graph).front();
    // Sums of these are exact. Otherwise one that adds term by term, as the CPU's does, drifts by about 1e-14.
    for (auto& value : x) value = {std::round(1024 * value.real()), std::round(1024 * value.imag())};
    Values twice(x.begin(), x.begin() + checkpoint);
    twice.insert(twice.end(), x.begin(), x.end());
    twice = filtered(twice, {std::ssize(twice)}, 0, sections);

    for (const std::unique_ptr<Device>& device : devices()) {
      std::vector<std::byte> bytes = encode(x, DType::complex128);
      const std::vector<std::byte> zeros(32 * sections.size());
      const auto input = device->allocate(bytes.size());
      const auto state = device->allocate(zeros.size());
      const auto output = device->allocate(bytes.size());
      device->upload(bytes, input->span(), {});
      device->upload(zeros, state->span(), {});
      const auto executable = device->compile(make_plan(graph, device->info().target), {});
      for (int turn = 0; turn < 2; turn++) executable->run({{input->span(), state->span()}, {output->span()}});
      device->download(output->span(), bytes, {});
      device->synchronize({});
      CHECK(relative_error(decode(bytes, DType::complex128), {twice.begin() + checkpoint, twice.end()}) <= 1e-14);
    }
  }
}

Graph binned(DType dtype, std::int64_t count, std::int64_t bins) {
  return graph_of([&](Builder& b) {
    const NodeId values = b.input(dtype, {count});
    return b.scatter(values, b.input(real_type(dtype), {count}), bins);
  });
}

TEST_CASE("each bin's sum is accurate, however small beside the others") {
  constexpr int bins = 11;
  for (const DType dtype : {DType::float32, DType::complex128}) {
    const Graph graph = binned(dtype, 9001, bins);
    std::vector<Values> inputs = random_inputs(graph);
    Values expected(bins);
    for (int i = 0; i < 9001; i++) {
      const int bin = i * i % 17 - 2;
      inputs[0][i] *= std::ldexp(1.0L, 10 * bin - 60 + i % 20);
      inputs[1][i] = bin;
      if (bin >= 0 && bin < bins) expected[bin] += inputs[0][i];
    }
    on_each_device(graph, inputs, [&](const Values& got) {
      for (int bin = 0; bin < bins; bin++) {
        CHECK(std::abs(got[bin] - expected[bin]) <= std::abs(expected[bin]) * (is_double(dtype) ? 1e-14 : 1e-7));
      }
    });
  }
}

TEST_CASE("a value that is not finite spoils only its own bin") {
  const long double huge = INFINITY;
  const Values values{1, huge, -huge, huge, -huge, NAN, 2, 3, 4};
  const Values bins{0, 1, 2, 3, 3, 4, 1, 0, 6};
  on_each_device(binned(DType::float32, 9, 6), {values, bins}, [&](const Values& got) {
    CHECK((Values(got.begin(), got.begin() + 3) == Values{4, huge, -huge}));
    CHECK(std::isnan(got[3].real()));
    CHECK(std::isnan(got[4].real()));
    CHECK(got[5].real() == 0);
  });
}

#ifdef WAVEFUSE_WITH_CUDA
GPU_TEST_CASE("binned sums have the same bits on every run of a GPU") {
  Device* const device = gpu();
  REQUIRE(device != nullptr);
  const Graph graph = binned(DType::float64, 1 << 20, 5);
  std::vector<Values> inputs = random_inputs(graph);
  for (std::size_t i = 0; i < inputs[1].size(); i++) inputs[1][i] = static_cast<long double>(i % 5);
  const Plan plan = make_plan(graph, device->info().target);
  CHECK((run(*device, graph, plan, inputs) == run(*device, graph, plan, inputs)));
}
#endif

}  // namespace
}  // namespace wavefuse::core::test
