// Calls every function of the released library, and touches every field of its types.
#include <cstdio>
#include <fstream>

#include "wavefuse/testing.hpp"

namespace {

using namespace wavefuse;

int failures = 0;

void expect(bool holds, const char* what) {
  if (!holds) std::printf("wrong: %s\n", what);
  failures += holds ? 0 : 1;
}
#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__)

constexpr const char* config = R"(
params: {gain: 1}
inputs: {x: {rate: 8}, bias: {values: 1}}
stages: [fft, expr: $gain * _ + bias]
outputs: {y: {}}
)";

void run_on_strided_input(const Options& options) {
  std::ofstream("program.yaml") << config;
  const Pipeline pipeline("program.yaml", options);
  EXPECT(pipeline.input_names() == std::vector<std::string>{"x", "bias"});
  EXPECT(pipeline.output_names() == std::vector<std::string>{"y"});

  const Plan plan = pipeline.plan({{"x", {DType::float32, {4}, {2}}}});
  EXPECT(plan.device().starts_with(options.device) && plan.kernel_count() > 0 && plan.peak_bytes() > 0);
  EXPECT(plan.inputs().size() == 2 && plan.inputs()[1].name == "bias");
  const Port& port = plan.outputs().at(0);
  EXPECT(port.name == "y" && port.type.dtype == DType::complex64 && port.type.shape.at(0) == 4 && port.bytes == 32);
  const AxisInfo& axis = port.axes.at(0);
  EXPECT(axis.step == 2 && axis.origin == 0 && axis.unit == "Hz" && axis.frequency);
  EXPECT(axis.wrap == 2 && axis.period == 8);

  const std::vector<float> x{1, 0, 2, 0, 3, 0, 4};
  std::vector<std::complex<float>> y(4);
  plan.run_on_host({x.data(), nullptr}, {y.data()});
  EXPECT(y == std::vector<std::complex<float>>{31, {-5, 6}, -5, {-5, -6}});
}

void run_in_place() {
  const Plan plan = Pipeline::from_text(config).on("cpu").plan({{"x", {DType::float64, {2}}}});
  const std::vector<double> x{5, 3};
  const std::shared_ptr<const DevicePointer> y = plan.allocate(plan.outputs().at(0).bytes);
  plan.run_on_device({DevicePointer(x.data()), DevicePointer()}, {*y});
  plan.synchronize();
  const auto* values = static_cast<const std::complex<double>*>(y->address);
  EXPECT(values[0] == 9.0 && values[1] == 3.0);
}

void be_warned_and_refused() {
  std::string said;
  const Options options{.device = "cpu", .warn = [&](const std::string& message) { said += message; }};
  Pipeline::from_text(
      "{inputs: {a: {values: [1, 2], rate: 1}, b: {values: [1, 2], rate: 2}}, stages: [expr: a + b], outputs: {y: }}",
      options)
      .plan();
  EXPECT(!said.empty());
  try {
    Pipeline::from_text("{inputs: {a: {values: 1}}, stages: [absent], outputs: {y: }}", options).plan();
    expect(false, "an unknown stage is refused");
  } catch (const Error& error) {
    EXPECT(error.kind() == Error::Kind::input && std::string(error.what()).find("absent") != std::string::npos);
  }
  EXPECT(Error(Error::Kind::running, "").kind() == Error::Kind::running);
}

}  // namespace

// The arguments are a device, and the plugin with the stage v1_delay.
int main(int /*count*/, char** words) {
  EXPECT(size_of(DType::complex128) == 16 && name_of(DType::uint32) == "uint32" && !version().empty());
  Options options{{{"gain", "3"}}, words[1], {words[2]}, 1, true, false, false, {}};
  run_on_strided_input(options);
  run_in_place();
  be_warned_and_refused();
  options.params.clear();
  const testing::Array<float> x{{1, 2, 3}};
  EXPECT(testing::run_stage<float>("v1_delay", options, x).values == std::vector<float>{0, 1, 2});
  return failures;
}
