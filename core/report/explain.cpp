// The reports that plan without running.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "io/samples/layout.hpp"
#include "passes/workload.hpp"
#include "report/passes.hpp"
#include "stream/live_parameters.hpp"
#include "target/cuda/codegen/generate.hpp"
#include "target/cuda/codegen/gpu_target.hpp"
#include "target/cuda/codegen/wavefront.hpp"

namespace wavefuse::core {
namespace {

// What stands in for the length of a pipe.
constexpr std::int64_t example_length = 1 << 20;
constexpr std::int64_t example_events = 1 << 10;

Description describe_example(const Job& job) {
  DescribeOptions options;
  for (std::size_t slot = 0; slot < job.sources().size(); ++slot) {
    const InputSource& source = job.sources()[slot];
    for (const Extent& extent : logical_shape(source.layout)) {
      options.shapes[static_cast<int>(slot)].emplace_back(extent.value_at(example_length));
      if (extent.known()) continue;
      job.recipe().warn(fmt::format("the length of '{}' is not known, so {} stands in", source.name, example_length),
                        {});
    }
  }
  return job.describe(options);
}

// Naming an architecture, or asking for CUDA's source, needs no GPU.
DeviceInfo target_device(const Job& job, const RunOptions& options, const std::string& arch, bool emits) {
  const DeviceChoice& choice = options.device;
  using Kind = DeviceChoice::Kind;
  if (choice.kind == Kind::cpu && (emits || !arch.empty())) {
    reject("--arch and --emit are about a GPU, and do not go with --device cpu");
  }
  if (!choice.indices.empty() && arch.empty()) return open_device({Kind::cuda, {choice.indices[0]}})->info();
  if (choice.kind != Kind::cuda && arch.empty() && !emits) {
    return open_device(choice, options.threads, job.recipe().warn)->info();
  }
  const std::string typical = arch.empty() ? "sm_90" : arch;
  return {"cuda", "a typical " + typical, 0, typical_gpu(typical)};
}

Json values_of(const Job& job, const Description& description) {
  Json values = Json::array();
  const auto add = [&](const char* kind, const std::string& name, const std::string& note, NodeId id) {
    Json value{{"kind", kind}, {"name", name}, {"note", note}};
    value.update(array_json(description.graph[id].dtype, description.graph[id].shape));
    value["type"] = describe(description.graph[id]);
    values.push_back(value);
  };
  const Config& config = job.recipe().config;
  for (std::size_t i = 0; i < config.inputs.size(); ++i) {
    add("input", config.inputs[i].name, job.sources()[i].origin, description.inputs[i]);
  }
  for (std::size_t i = 0; i < config.stages.size(); ++i) {
    const StageEntry& stage = config.stages[i];
    std::string names;
    for (const Yaml& name : stage.as) names += (names.empty() ? "as " : ", ") + name.text;
    add("stage", stage.name, names, description.stages[i]);
  }
  for (std::size_t i = 0; i < config.outputs.size(); ++i) {
    const FileWriter* file = description.sinks[i].file();
    add("output", config.outputs[i].name, file != nullptr ? file->spec().path : "", description.outputs[i]);
  }
  return values;
}

Json steps_of(const Plan& plan, const std::vector<Step>& steps) {
  Json list = Json::array();
  for (const Step& step : steps) {
    Json stages = Json::array();
    for (const StageId stage : step.stages) stages.push_back(plan.stages[stage].name);
    list.push_back({{"kind", describe(plan, step)},
                    {"stages", stages},
                    {"reason", step.reason},
                    {"on_host", runs_on_host(plan, step)}});
    const auto* loop = std::get_if<LoopStep>(&step.work);
    if (loop != nullptr && (loop->loop.times > 1 || loop->loop.rounds_in_kernel == 1))
      list.back()["steps"] = steps_of(*loop->body, loop->body->steps);
  }
  return list;
}

Json plan_json(const Plan& plan, const Graph& graph) {
  std::size_t kernels = 0;
  std::size_t uploads = plan.target.gpu ? graph.inputs.size() : 0;
  std::size_t downloads = plan.target.gpu ? graph.outputs.size() : 0;
  for_each_step(plan, [&](const Plan& own, const Step& step) {
    if (runs_on_host(own, step)) {
      downloads += buffers_read(step).size();
      uploads += buffers_written(step).size();
    } else if (!std::holds_alternative<LoopStep>(step.work)) {
      ++kernels;
    }
  });
  return {{"kernels", kernels},
          {"uploads", uploads},
          {"downloads", downloads},
          {"peak_bytes", peak_bytes(plan)},
          {"steps", steps_of(plan, plan.steps)},
          {"setup", steps_of(plan, plan.setup)}};
}

void emit_sources(const Plan& plan, const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) reject(fmt::format("cannot create the folder '{}': {}", folder, error.message()));
  std::map<std::string, int> numbers;
  const auto emit = [&](const std::string& kind, const std::string& text) {
    const std::string path = fmt::format("{}/{}_{}.cu", folder, kind, ++numbers[kind]);
    if (!text.empty() && !(std::ofstream(path) << text << std::flush)) {
      throw Error(Fault::running, fmt::format("cannot write '{}'", path));
    }
  };
  for (const Step& step : plan.setup) emit("setup", kernel_text(plan, step));
  for_each_step(plan, [&](const Plan& own, const Step& step) {
    if (!std::holds_alternative<LoopStep>(step.work)) emit("kernel", kernel_text(own, step));
    if (&step != &own.steps.back()) return;
    for (const auto& [place, code] : generate_wavefronts(own, true)) {
      if (!code.launches.empty()) emit("joined", with_headers(code.launches.back().source));
    }
  });
}

Json whole_run_json(const Job& job, const RunOptions& options, const DeviceInfo& device, const std::string& emit) {
  const Description description = describe_example(job);
  const Graph graph = with_example_events(description.graph, example_events);
  const Plan plan = choose_plan(graph, device, options.execute);
  if (!emit.empty()) emit_sources(plan, emit);
  Json json{{"device", device.id}, {"device_name", device.name}};
  json.update(plan_json(plan, graph));
  json["values"] = values_of(job, description);
  json["passes"] = Json::array();
  return json;
}

}  // namespace

std::string check_report(const Job& job, const RunOptions& options) {
  const Description description = describe_example(job);
  passes_json(job, options, backend("cpu").devices().front().target);
  check_live(job, options, backend("cpu").devices().front().target);
  return dumped({{"ok", true}, {"values", values_of(job, description)}});
}

std::string graph_text(const Job& job, const RunOptions& options, const std::string& arch, const std::string& pass) {
  Graph graph = describe_example(job).graph;
  if (!pass.empty()) graph = with_example_events(graph, example_events);
  const DeviceInfo device = target_device(job, options, arch, false);
  return print_after(graph, device.target, choose_options(graph, device, options.execute), pass);
}

std::string explain_report(const Job& job, const RunOptions& options, const std::string& arch,
                           const std::string& emit) {
  const DeviceInfo device = target_device(job, options, arch, !emit.empty());
  Json json = whole_run_json(job, options, device, emit);
  json["passes"] = passes_json(job, options, device.target);
  return dumped(json);
}

std::string whole_run_report(const Job& job, const RunOptions& options) {
  return dumped(whole_run_json(job, options, target_device(job, options, {}, false), {}));
}

}  // namespace wavefuse::core
