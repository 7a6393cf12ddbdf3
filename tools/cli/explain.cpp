// The two commands that plan without running.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "codegen/generate.hpp"
#include "common.hpp"
#include "passes.hpp"
#include "runtime/layout.hpp"

namespace wavefuse::cli {
namespace {

// What stands in for the length of a pipe.
constexpr std::int64_t example_length = 1 << 20;

core::Description describe_example(const core::Job& job) {
  core::DescribeOptions options;
  for (std::size_t slot = 0; slot < job.sources().size(); ++slot) {
    const core::InputSource& source = job.sources()[slot];
    for (const core::Extent& extent : core::logical_shape(source.layout)) {
      options.shapes[static_cast<int>(slot)].emplace_back(extent.value_at(example_length));
      if (extent.known()) continue;
      print_warning(fmt::format("the length of '{}' is not known, so {} stands in", source.name, example_length), {});
    }
  }
  return job.describe(options);
}

core::DeviceInfo target_device(const Options& options) {
  const core::DeviceChoice choice = core::parse_device(options.device);
  using Kind = core::DeviceChoice::Kind;
  if (choice.kind == Kind::cpu && !(options.arch.empty() && options.emit.empty())) {
    core::reject("--arch and --emit are about a GPU, and do not go with --device cpu");
  }
  if (!choice.indices.empty() && options.arch.empty())
    return core::open_device({Kind::cuda, {choice.indices[0]}})->info();
  if (choice.kind != Kind::cuda && options.arch.empty() && options.emit.empty()) {
    return core::open_device(choice, options.threads)->info();
  }
  const std::string arch = options.arch.empty() ? "sm_90" : options.arch;
  return {"cuda", "a typical " + arch, 0, core::typical_gpu(arch)};
}

Json values_of(const core::Job& job, const core::Description& description) {
  Json values = Json::array();
  const auto add = [&](const char* kind, const std::string& name, const std::string& note, core::NodeId id) {
    Json value{{"kind", kind}, {"name", name}, {"note", note}};
    value.update(array_json(description.graph[id].dtype, description.graph[id].shape));
    value["type"] = describe(description.graph[id]);
    values.push_back(value);
  };
  const core::Config& config = job.recipe().config;
  for (std::size_t i = 0; i < config.inputs.size(); ++i) {
    add("input", config.inputs[i].name, job.sources()[i].origin, description.inputs[i]);
  }
  for (std::size_t i = 0; i < config.stages.size(); ++i) {
    const core::StageEntry& stage = config.stages[i];
    add("stage", stage.name, stage.as ? "as " + stage.as.text : "", description.stages[i]);
  }
  for (std::size_t i = 0; i < config.outputs.size(); ++i) {
    const core::FileWriter* file = description.sinks[i].file();
    add("output", config.outputs[i].name, file != nullptr ? file->spec().path : "", description.outputs[i]);
  }
  return values;
}

Json steps_of(const core::Plan& plan, const std::vector<core::Step>& steps) {
  Json list = Json::array();
  for (const core::Step& step : steps) {
    Json stages = Json::array();
    for (const core::StageId stage : step.stages) stages.push_back(plan.stages[stage].name);
    list.push_back({{"kind", describe(plan, step)},
                    {"stages", stages},
                    {"reason", step.reason},
                    {"on_host", runs_on_host(plan, step)}});
  }
  return list;
}

Json plan_json(const core::Plan& plan, const core::Graph& graph) {
  std::size_t kernels = 0;
  std::size_t uploads = plan.limits.gpu ? graph.inputs.size() : 0;
  std::size_t downloads = plan.limits.gpu ? graph.outputs.size() : 0;
  for (const core::Step& step : plan.steps) {
    if (runs_on_host(plan, step)) {
      downloads += std::get<core::CustomStep>(step.work).inputs.size();
      uploads += std::get<core::CustomStep>(step.work).outputs.size();
    } else {
      ++kernels;
    }
  }
  return {{"kernels", kernels},
          {"uploads", uploads},
          {"downloads", downloads},
          {"peak_bytes", peak_bytes(plan)},
          {"steps", steps_of(plan, plan.steps)},
          {"setup", steps_of(plan, plan.setup)}};
}

void emit_sources(const core::Plan& plan, const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) core::reject(fmt::format("cannot create the folder '{}': {}", folder, error.message()));
  for (const auto& [kind, steps] : {std::pair{"setup", &plan.setup}, {"kernel", &plan.steps}}) {
    for (std::size_t i = 0; i < steps->size(); ++i) {
      const std::string text = kernel_text(plan, (*steps)[i]);
      const std::string path = fmt::format("{}/{}_{}.cu", folder, kind, i + 1);
      if (!text.empty() && !(std::ofstream(path) << text << std::flush)) {
        throw core::Error(core::Fault::running, fmt::format("cannot write '{}'", path));
      }
    }
  }
}

void print_steps(const Json& steps, std::string_view title) {
  if (steps.empty()) return;
  fmt::print("\n{}\n", title);
  int number = 0;
  for (const Json& step : steps) {
    fmt::print("{:>3}. {}\n     stages: {}\n", ++number, step["kind"].get<std::string>(),
               core::joined(step["stages"].get<std::vector<std::string>>()));
    if (const std::string reason = step["reason"]; !reason.empty()) fmt::print("     why: {}\n", reason);
    if (step["on_host"]) fmt::print("     it has no CUDA code, so its data is downloaded and uploaded again\n");
  }
}

void print_explanation(const Json& json, const core::DeviceInfo& device) {
  fmt::print("device: {}\n\n", device_label(device));
  std::vector<std::vector<std::string>> rows;
  for (const Json& value : json["values"]) rows.push_back({value["kind"], value["name"], value["type"], value["note"]});
  print_table(rows);
  print_steps(json["setup"], "Once, to fill tables:");
  print_steps(json["steps"], "On each run:");
  fmt::print("\nkernels: {}, uploads: {}, downloads: {}, peak memory: {}\n", json["kernels"].get<int>(),
             json["uploads"].get<int>(), json["downloads"].get<int>(), core::format_bytes(json["peak_bytes"]));
  print_passes(json["passes"]);
}

}  // namespace

int check(const Options& options) {
  core::parse_device(options.device);
  const core::Job job = load_job(options);
  const core::Description description = describe_example(job);
  passes_of(job, options, core::backend("cpu").devices().front().limits);
  if (options.json) {
    print_json({{"ok", true}, {"values", values_of(job, description)}});
  } else {
    fmt::print("{}: ok\n", options.subject);
  }
  return 0;
}

int explain(const Options& options) {
  const core::Job job = load_job(options);
  const core::Description description = describe_example(job);
  const core::DeviceInfo device = target_device(options);
  const core::Plan plan = choose_plan(description.graph, device, execute_options(options));
  if (!options.emit.empty()) emit_sources(plan, options.emit);
  Json json{{"device", device.id}};
  json.update(plan_json(plan, description.graph));
  json["values"] = values_of(job, description);
  json["passes"] = passes_of(job, options, device.limits);
  options.json ? print_json(json) : print_explanation(json, device);
  return 0;
}

}  // namespace wavefuse::cli
