#include "config/refusal.hpp"
#include "exec/devices.hpp"
#include "exec/execute.hpp"
#include "io/job.hpp"

using namespace wavefuse::core;

namespace {

Graph open_graph(const std::string& stages) {
  const Config config = parse_config("inputs: {x: {values: [0]}}\noutputs: {y: }\nstages: " + stages, "open.yaml");
  const auto fail_on_warning = [](const std::string& message, const Location&) { FAIL(message); };
  const Job job(std::make_shared<Recipe>(config, std::vector<std::string>(), fail_on_warning), {});
  return job.describe({.shapes = {{0, {Extent::open()}}}}).graph;
}

}  // namespace

TEST_CASE("frame, window, fft and a mean build on an axis of unknown length") {
  const Graph open = open_graph("[frame: {size: 8, hop: 3}, window, fft, reduce: {op: mean, axes: [0]}]");
  CHECK(describe(open[open.inputs[0]]) == "float32[?]");
  CHECK(describe(open[open.outputs[0]]) == "complex64[8]");

  // The same graph then serves any length. The transform of a constant is that of the Hann window.
  const auto cpu = open_device({DeviceChoice::Kind::cpu});
  for (const int length : {8, 13, 1000}) {
    const std::vector<float> ones(length, 1);
    std::vector<std::complex<float>> mean(8);
    Residency residency(*cpu);
    residency.add_input(std::as_bytes(std::span(ones)));
    residency.add_output(std::as_writable_bytes(std::span(mean)));
    compile(bind_length(open, length), *cpu, {}).executable->run(residency.bindings());
    const std::vector<float> expected{4, -2, 0, 0, 0, 0, 0, -2};
    for (int bin = 0; bin < 8; ++bin) CHECK(std::abs(mean[bin] - expected[bin]) < 1e-5);
  }
}

TEST_CASE("a formula may use an unknown length as a scalar") {
  const Graph open = open_graph("[expr: _ * (index(-1) / size(-1))]");
  CHECK(describe(open[open.outputs[0]]) == "float32[?]");
}

TEST_CASE("a stage that needs an unknown length is named") {
  const doctest::String message = refusal([] { open_graph("[magnitude, fft]"); });
  CHECK(message == doctest::Contains("open.yaml:3:21"));
  CHECK(message == doctest::Contains("'fft'"));
  CHECK(message == doctest::Contains("not known"));
}
