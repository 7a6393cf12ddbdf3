#include "ir/inspect.hpp"

#include <fmt/core.h>

#include "ir/ops/input.hpp"
#include "ir/ops/state.hpp"

namespace wavefuse::core {
namespace {

std::string listed(const std::vector<NodeId>& ids) {
  std::string text;
  for (const NodeId id : ids) text += fmt::format("{}%{}", text.empty() ? "" : ", ", id);
  return text;
}

std::string line_of(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  std::string types;
  for (const auto& [dtype, shape] : node.results) {
    types += fmt::format("{}{}{}", types.empty() ? "" : ", ", name_of(dtype), to_string(shape));
  }
  return fmt::format("%{} = {}({}){} : {}", id, node.op->traits.name, listed(node.args), node.op->attributes(),
                     types.empty() ? describe(node) : types);
}

void print(const Graph& graph, const std::vector<StageLabel>& stages, const std::string& indent, std::string& text) {
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    const StageId stage = graph[id].stage;
    const bool starts_stage = stage >= 0 && (id == 0 || graph[id - 1].stage != stage);
    text += indent + line_of(graph, id) + (starts_stage ? "  # " + stages.at(stage).name : "") + "\n";
    for (const auto& region : graph[id].regions) print(*region, stages, indent + "  ", text);
  }
  for (const Carry& carry : graph.carries) {
    text += fmt::format("{}next %{} = %{}\n", indent, graph.inputs.at(carry.slot), carry.next);
  }
  text += fmt::format("{}return {}\n", indent, listed(graph.outputs));
}

void require(bool holds, std::string_view what) {
  if (!holds) throw Error(Fault::running, std::string(what));
}

void require_value(const Graph& graph, NodeId id) {
  require(id >= 0 && id < std::ssize(graph.nodes) && graph[id].results.empty(), fmt::format("%{} is not a value", id));
}

void verify_node(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  for (const NodeId arg : node.args) {
    require(arg >= 0 && arg < id, "an argument is not an earlier node");
    require(graph[arg].results.empty() != (node.role() == Role::result), "only 'result' reads several results");
  }
  require(node.axes.size() == node.shape.size(), "it does not describe each of its axes");
  const auto* input = node.as<op::Input>();
  const auto* state = node.as<op::State>();
  if (input != nullptr || state != nullptr) {
    const int slot = input != nullptr ? input->slot : state->slot;
    require(slot >= 0 && slot < std::ssize(graph.inputs) && graph.inputs[slot] == id, "its slot holds another node");
  }
  for (const auto& region : node.regions) verify_graph(*region);

  Node inferred = node;
  std::vector<std::string> warnings;
  Site site(graph, inferred, warnings);
  node.op->infer(site);
  require(inferred.dtype == node.dtype && inferred.shape == node.shape && inferred.results == node.results,
          "its operation gives " + describe(inferred));
}

}  // namespace

std::string to_string(const Graph& graph) {
  std::string text;
  print(graph, graph.stages, "", text);
  return text;
}

void verify_graph(const Graph& graph) {
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    try {
      verify_node(graph, id);
    } catch (const Error& error) {
      throw Error(Fault::running, fmt::format("{}: {}", line_of(graph, id), error.what()));
    }
  }
  for (const NodeId id : graph.inputs) require_value(graph, id);
  for (const NodeId id : graph.outputs) require_value(graph, id);
  for (const Carry& carry : graph.carries) {
    require_value(graph, carry.next);
    const Node& state = graph[graph.inputs.at(carry.slot)];
    require(state.dtype == graph[carry.next].dtype && state.shape == graph[carry.next].shape,
            fmt::format("the state {} is followed by {}", describe(state), describe(graph[carry.next])));
  }
}

}  // namespace wavefuse::core
