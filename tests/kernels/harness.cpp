#include "kernels/harness.hpp"

#include "ir/ops/state.hpp"

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <random>

#include "ir/dtype.hpp"

namespace wavefuse::core::test {
namespace {

std::unique_ptr<Device> open_module(const std::string& path) {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path() / BUILD_FROM_PROGRAM;
  void* const module = dlopen((folder / path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) throw Error(Fault::running, dlerror());
  return reinterpret_cast<decltype(&wavefuse_backend)>(dlsym(module, "wavefuse_backend"))()->open(0, 0);
}

bool is_emulator(const Device& device) { return device.info().name == "emulator"; }

}  // namespace

const std::vector<std::unique_ptr<Device>>& devices() {
  static const auto all = [] {
    const char* const named = std::getenv("WAVEFUSE_TEST_DEVICES");
    const auto wanted = [&](const char* name) { return named == nullptr || std::strstr(named, name) != nullptr; };
    std::vector<std::unique_ptr<Device>> opened;
    if (wanted("cpu")) opened.push_back(open_module("lib/wavefuse/libwavefuse_cpu.so"));
    if (wanted("emulator")) opened.push_back(open_module("tests/lib/libwavefuse_emulator.so"));
    try {
      if (wanted("cuda")) opened.push_back(open_module("lib/wavefuse/libwavefuse_cuda.so"));
    } catch (const Error& error) {
      if (named != nullptr || std::getenv("WAVEFUSE_REQUIRE_GPU") != nullptr) throw;
      MESSAGE("skipped on the GPU: ", std::string(error.what()));
    }
    return opened;
  }();
  return all;
}

Device* gpu() {
  Device* const last = devices().back().get();
  return last->info().target.gpu && !is_emulator(*last) ? last : nullptr;
}

std::vector<std::byte> encode(const Values& values, DType dtype) {
  std::vector<std::byte> bytes(values.size() * size_of(dtype));
  with_part(dtype, [&](auto type) {
    auto* element = reinterpret_cast<decltype(type)*>(bytes.data());
    for (const auto& value : values) {
      *element++ = static_cast<decltype(type)>(value.real());
      if (is_complex(dtype)) *element++ = static_cast<decltype(type)>(value.imag());
    }
  });
  return bytes;
}

Values decode(const std::vector<std::byte>& bytes, DType dtype) {
  Values values(bytes.size() / size_of(dtype));
  with_part(dtype, [&](auto type) {
    const auto* element = reinterpret_cast<const decltype(type)*>(bytes.data());
    for (auto& value : values) {
      value.real(*element++);
      if (is_complex(dtype)) value.imag(*element++);
    }
  });
  return values;
}

std::vector<Values> random_inputs(const Graph& graph) {
  static std::mt19937_64 engine(1);  // NOLINT(cert-msc51-cpp)
  // A test's values do not depend on which tests ran before it.
  static const void* test = nullptr;
  if (const void* now = doctest::getContextOptions()->currentTest; std::exchange(test, now) != now) engine.seed(1);
  std::vector<Values> inputs;
  for (const NodeId id : graph.inputs) {
    const bool whole = is_integer(graph[id].dtype);
    std::uniform_real_distribution<double> draw(whole ? 0 : -1, whole ? 127 : 1);
    Values values(element_count(graph[id].shape).value());
    for (auto& value : values) value = {draw(engine), draw(engine)};
    inputs.push_back(decode(encode(values, graph[id].dtype), graph[id].dtype));
  }
  return inputs;
}

std::vector<Values> run(Device& device, const Graph& graph, const Plan& plan, const std::vector<Values>& inputs,
                        int skew) {
  const std::unique_ptr<Executable> executable = device.compile(plan, {});
  std::vector<std::unique_ptr<Allocation>> memory;
  const auto place = [&](const std::vector<std::byte>& bytes, DType dtype) {
    const std::size_t offset = skew * size_of(dtype);
    const DeviceSpan span =
        memory.emplace_back(device.allocate(offset + bytes.size()))->span().subspan(offset, bytes.size());
    device.upload(bytes, span, {});
    device.synchronize({});
    return span;
  };
  const auto fetch = [&](DeviceSpan span, DType dtype) {
    std::vector<std::byte> bytes(span.bytes());
    device.download(span, bytes, {});
    device.synchronize({});
    return decode(bytes, dtype);
  };
  Bindings bindings;
  for (std::size_t i = 0; i < inputs.size(); i++) {
    bindings.inputs.push_back(place(encode(inputs[i], graph[graph.inputs[i]].dtype), graph[graph.inputs[i]].dtype));
  }
  for (const NodeId id : graph.outputs) {
    const std::vector<std::byte> poison(element_count(graph[id].shape).value() * size_of(graph[id].dtype),
                                        std::byte{0xff});
    bindings.outputs.push_back(place(poison, graph[id].dtype));
  }
  // On a GPU the second run records a CUDA graph, and the third replays it.
  for (int i = 0; i < (is_emulator(device) ? 1 : 3); i++) executable->run(bindings);

  for (std::size_t i = 0; i < inputs.size(); i++) {
    if (graph[graph.inputs[i]].as<op::State>() != nullptr) continue;  // a run leaves the next value there
    const DType dtype = graph[graph.inputs[i]].dtype;
    CHECK((encode(fetch(bindings.inputs[i], dtype), dtype) == encode(inputs[i], dtype)));
  }
  std::vector<Values> outputs;
  for (std::size_t i = 0; i < graph.outputs.size(); i++)
    outputs.push_back(fetch(bindings.outputs[i], graph[graph.outputs[i]].dtype));
  return outputs;
}

double relative_error(const Values& got, const Values& expected) {
  REQUIRE(got.size() == expected.size());
  long double error = 0;
  long double norm = 0;
  for (std::size_t i = 0; i < got.size(); i++) {
    error += std::norm(got[i] - expected[i]);
    norm += std::norm(expected[i]);
  }
  return error == 0 ? 0 : static_cast<double>(std::sqrt(error / norm));
}

Graph graph_of(const std::function<NodeId(Builder&)>& build) {
  Graph graph;
  Builder builder(graph);
  builder.output(build(builder));
  return graph;
}

bool calls_cufft(const Plan& plan) {
  return std::any_of(plan.steps.begin(), plan.steps.end(),
                     [](const Step& step) { return std::holds_alternative<LibraryFft>(step.work); });
}

Target card_for(const Expected& expected) {
  Target card = typical_gpu(expected.arch);
  if (expected.cache_bytes > 0) card.cache_bytes = expected.cache_bytes;
  if (expected.processors > 0) card.processors = expected.processors;
  return card;
}

void check(const Graph& graph, const Expected& expected) {
  const PlanOptions generated{true, Transforms::generated};
  const Target card = card_for(expected);
  if (expected.kernels > 0) CHECK(make_plan(graph, card, generated).steps.size() == expected.kernels);
  const std::vector<Values> inputs = random_inputs(graph);
  const std::vector<Values> answers = reference(graph, inputs);
  for (const std::unique_ptr<Device>& device : devices()) {
    for (const PlanOptions& options : {generated, PlanOptions{false}}) {
      const Target& own = device->info().target;
      // A smaller card than the one that the case is for runs it in its own way.
      const bool can_pose = own.tile_bytes >= card.tile_bytes;
      const Plan plan = make_plan(graph, own.gpu && can_pose ? card : own, options);
      if (is_emulator(*device) && (!options.fuse || calls_cufft(plan))) continue;
      INFO(device->info().name, std::string(options.fuse ? ", fused" : ", unfused"));
      const std::vector<Values> outputs = run(*device, graph, plan, inputs, expected.skew);
      for (std::size_t i = 0; i < outputs.size(); i++) {
        CHECK(relative_error(outputs[i], answers[i]) <= (is_double(graph[graph.outputs[i]].dtype) ? 1e-14 : 1e-6));
      }
    }
  }
}

}  // namespace wavefuse::core::test
