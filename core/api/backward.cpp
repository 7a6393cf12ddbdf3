#include <fmt/core.h>

#include "frontend/config/diagnostics.hpp"
#include "ir/gradients/backward.hpp"
#include "state.hpp"

namespace wavefuse {
namespace {

std::size_t slot_named(const std::vector<Port>& ports, const std::string& name, std::string_view what) {
  std::vector<std::string> names;
  for (const Port& port : ports) {
    if (port.name == name) return names.size();
    names.push_back(port.name);
  }
  core::reject(fmt::format("the config has no {} named '{}'", what, name), core::suggest(name, names));
}

}  // namespace

void differentiate(const PlanKey& key, core::Description& description, std::vector<Port>& inputs,
                   std::vector<Port>& outputs) {
  core::Graph& graph = description.graph;
  std::vector<core::Coding> codings;
  std::vector<core::NodeId> sources;
  for (const std::string& name : key.wanted) {
    const std::size_t slot = slot_named(inputs, name, "input");
    const core::Coding coding = codings.emplace_back(spec_of({inputs[slot].type.dtype}).coding);
    const bool halves = coding == core::Coding::float16 || coding == core::Coding::bfloat16;
    const core::NodeId id = sources.emplace_back(halves ? description.inputs[slot] : graph.inputs[slot]);
    if (is_integer(graph[id].dtype)) core::reject(fmt::format("'{}' holds integers, which have no gradient", name));
  }
  core::Builder builder(graph);
  builder.allow_any_rank();
  std::vector<std::pair<core::NodeId, core::NodeId>> given;
  for (const auto& [name, spec] : key.gradients) {
    const core::NodeId value = graph.outputs[slot_named(outputs, name, "output")];
    const core::NodeId stored = builder.input(spec.dtype, core::shape_of(spec.sizes), spec.strides);
    const core::NodeId gradient = decoded(builder, stored, spec.coding);
    if (graph[gradient].shape != graph[value].shape || graph[gradient].dtype != graph[value].dtype) {
      core::reject(fmt::format("the gradient of '{}' must be {}, not {}", name, describe(graph[value]),
                               describe(graph[gradient])));
    }
    inputs.emplace_back(port_of(name + ".grad", graph[stored], spec.coding)).type.strides = spec.strides;
    given.emplace_back(value, gradient);
  }
  graph.outputs = core::pull_back(builder, given, sources);
  outputs.clear();
  for (const std::string& name : key.wanted) {
    const core::Node& source = graph[sources[outputs.size()]];
    outputs.emplace_back(port_of(name, source, codings[outputs.size()])).axes = public_axes(source.axes);
  }
}

}  // namespace wavefuse
