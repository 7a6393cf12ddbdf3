#include "wavefuse/sdk.hpp"

#include <doctest/doctest.h>

#include <span>
#include <string>

using namespace wavefuse::sdk;

namespace {

template <class Span>
concept Indexable = requires(Span span) {
  span[0];
};
template <class Span>
concept Iterable = requires(Span span) {
  span.begin();
};

static_assert(Indexable<HostSpan<float>> && Iterable<HostSpan<float>>);
static_assert(!Indexable<DeviceSpan<float>> && !Iterable<DeviceSpan<float>>);
static_assert(!std::is_constructible_v<HostSpan<float>, DeviceSpan<float>>);
static_assert(!std::is_constructible_v<DeviceSpan<float>, HostSpan<float>>);
static_assert(!std::is_constructible_v<std::span<float>, DeviceSpan<float>>);
static_assert(!std::is_convertible_v<DeviceSpan<float>, const float*>);
static_assert(!std::is_convertible_v<DeviceCall, HostCall> && !std::is_convertible_v<HostCall, DeviceCall>);
static_assert(std::is_same_v<decltype(std::declval<DeviceCall>().input<float>()), DeviceSpan<const float>>);
static_assert(!std::is_constructible_v<Extent, double>, "a length never takes a fraction silently");

struct Declared {
  static constexpr auto doc = "Throws its parameters.";
  Param<int> count{"count", required, "A count.", {.primary = true, .min = 1, .max = 9}};
  Param<std::string> word{"word", "left", "A side.", {.choices = {"left", "right"}}};
  Param<Axes> axes{"axes", {0, -1}, "Some axes."};
  Param<std::optional<double>> gain{"gain", {}, "A gain."};

  Array operator()(Array /*first*/, std::optional<Array> second) const {
    fail(text(count, " ", word.c_str(), " ", axes.back(), " ", gain.value_or(-1), " ", second.has_value()), "hint",
         "word");
  }
};

struct Throwing {
  static constexpr auto doc = "Throws something that is no exception.";

  Array operator()(const std::vector<Array>& parts) const { throw static_cast<int>(parts.size()); }  // NOLINT
};

WAVEFUSE_PLUGIN(stage<Declared>("declared"))
WAVEFUSE_PLUGIN(stage<Throwing>("throwing"))

// Builds a stage that must fail, and gives what it reported.
std::string failure_of(const wf_stage& stage, const std::vector<wf_value>& values) {
  std::string report;
  wf_builder builder{};
  builder.reporter.context = reinterpret_cast<wf_context*>(&report);
  builder.reporter.fail = [](wf_context* context, const char* message, const char* /*hint*/, const char* parameter) {
    *reinterpret_cast<std::string*>(context) = text(message, " @", parameter != nullptr ? parameter : "");
  };
  const wf_array input = 0;
  wf_array result = 0;
  CHECK(stage.build(&builder, &input, 1, values.data(), &result) == WF_FAILED);
  return report;
}

}  // namespace

TEST_CASE("a stage's members become its declarations") {
  const wf_plugin& plugin = *wavefuse_plugin();
  REQUIRE(plugin.stage_count == 2);
  const wf_stage& stage = *plugin.stages[0];
  CHECK(std::string(stage.name) == "declared");
  CHECK(stage.min_inputs == 1);
  CHECK(stage.max_inputs == 2);
  CHECK(plugin.stages[1]->max_inputs == -1);
  REQUIRE(stage.param_count == 4);
  CHECK(stage.params[0]->flags == (WF_PARAM_REQUIRED | WF_PARAM_PRIMARY));
  CHECK(stage.params[0]->maximum == 9);
  CHECK(std::string(stage.params[1]->fallback.text) == "left");
  CHECK(std::string(stage.params[1]->choices[1]) == "right");
  CHECK(stage.params[2]->type == WF_PARAM_INTEGERS);
  CHECK(stage.params[2]->fallback.items[1].integer == -1);
  CHECK(stage.params[3]->fallback.kind == WF_VALUE_ABSENT);
}

TEST_CASE("values reach the members, and no exception crosses the ABI") {
  const wf_plugin& plugin = *wavefuse_plugin();
  const Value word("right");
  const Value axes(Axes{2, 5});
  CHECK(failure_of(*plugin.stages[0], {Value(7).to_abi(), word.to_abi(), axes.to_abi(), {}}) == "7 right 5 -1 0 @word");
  CHECK(failure_of(*plugin.stages[0], {Value(1LL << 40).to_abi()}) == "'count' needs a smaller number @count");
  CHECK(failure_of(*plugin.stages[1], {}) == "the plugin threw an unknown exception @");
}

TEST_CASE("arrays outside a stage fail cleanly") { CHECK_THROWS_AS(Array(1.0), std::runtime_error); }

TEST_CASE("a kernel's buffers check their element type") {
  std::array<float, 6> samples{};
  const std::array<std::int64_t, 2> shape{2, 3};
  const wf_buffer buffer{samples.data(), shape.data(), WF_FLOAT32, 2};
  const wf_custom_call table{.input_count = 1, .split_axis = 1, .split_offset = 40, .inputs = &buffer};
  const HostCall call(table);
  CHECK(call.input<float>().size() == 6);
  CHECK(call.offset(-1) == 40);
  CHECK(call.offset(0) == 0);
  CHECK_THROWS_WITH(call.input<double>(), "the kernel asked for float64, but the buffer holds float32");
  CHECK_THROWS_WITH(call.output<float>(), "the kernel has no buffer 0");
}
