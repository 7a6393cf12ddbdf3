#include <algorithm>

#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

using Place = Buffer::Place;

class Scheduler {
 public:
  Scheduler(const Graph& graph, const Fusion& fusion, const DeviceLimits& limits)
      : graph_(graph), fusion_(fusion), constant_(find_constants(graph)) {
    plan_.limits = limits;
    plan_.stages = graph.stages;
  }

  Plan run() && {
    for (NodeId id = 0; id < std::ssize(graph_.nodes); id++) {
      const Node& node = graph_[id];
      if (const auto* input = node.as<op::Input>()) {
        plan_.buffers[allocate(id)] = {Place::input, node.dtype, count_of(node), input->slot};
        plan_.buffers.back().strided = !input->strides.empty();
        if (!input->strides.empty()) storage_[id].strides = input->strides;
      } else if (!fusion_.stored[id].empty() && !share(id)) {
        compute(id);
      }
    }
    return std::move(plan_);
  }

 private:
  std::optional<int> output_slot(NodeId id) const {
    const auto found = std::find(graph_.outputs.begin(), graph_.outputs.end(), id);
    return found == graph_.outputs.end() ? std::nullopt : std::optional<int>(found - graph_.outputs.begin());
  }

  BufferId new_buffer(DType dtype, std::int64_t count) {
    plan_.buffers.push_back({Place::arena, dtype, count});
    return static_cast<BufferId>(plan_.buffers.size()) - 1;
  }

  BufferId allocate(NodeId id) {
    Sizes sizes = sizes_of(graph_[id].shape);
    const auto* written = graph_[id].as<op::Materialize>();
    if (written != nullptr && written->pitch != 0) sizes.back() = written->pitch;
    const BufferId buffer = new_buffer(graph_[id].dtype, element_count(sizes));
    storage_[id] = {buffer, dense_strides(sizes)};
    if (const auto slot = output_slot(id)) bind_output(buffer, *slot);
    return buffer;
  }

  void bind_output(BufferId buffer, int slot) {
    plan_.buffers[buffer].place = Place::output;
    plan_.buffers[buffer].slot = slot;
  }

  // Constants get their buffer when something first reads them.
  std::optional<Storage> storage_of(NodeId id) {
    if (const auto* constant = graph_[id].as<op::Constant>(); constant != nullptr && !storage_.contains(id)) {
      Buffer& buffer = plan_.buffers[allocate(id)];
      buffer.place = Place::table;
      buffer.data = constant->data;
    }
    const auto found = storage_.find(id);
    return found == storage_.end() ? std::nullopt : std::optional(found->second);
  }

  // A value that is in memory already needs no copy, unless it has to be in a second place.
  bool share(NodeId id) {
    const auto* written = graph_[id].as<op::Materialize>();
    if (written == nullptr || written->pitch != 0) return false;
    NodeId source = graph_[id].args[0];
    while (!storage_of(source) && graph_[source].as<op::Reshape>() != nullptr) source = graph_[source].args[0];
    const std::optional<Storage> storage = storage_of(source);
    if (!storage || storage->strides != dense_strides(sizes_of(graph_[source].shape))) return false;
    if (const auto slot = output_slot(id)) {
      if (plan_.buffers[storage->buffer].place != Place::arena) return false;
      bind_output(storage->buffer, *slot);
    }
    storage_[id] = {storage->buffer, dense_strides(sizes_of(graph_[id].shape))};
    return true;
  }

  Operand operand(NodeId id) const { return {storage_.at(id).buffer, sizes_of(graph_[id].shape)}; }

  // One step computes all of a custom operation's outputs, when the first of them is reached.
  std::optional<CustomStep> custom_step(NodeId id) {
    const Node& node = graph_[id];
    const auto& custom = *node.as<op::Custom>();
    const auto [entry, is_new] = custom_outputs_.try_emplace({custom.code.get(), node.args});
    std::vector<Operand>& outputs = entry->second;
    for (std::size_t i = outputs.size(); i < custom.outputs.size(); i++) {
      const Sizes sizes = sizes_of(custom.outputs[i].second);
      outputs.push_back({new_buffer(custom.outputs[i].first, element_count(sizes)), sizes});
    }
    storage_[id] = {outputs[custom.output].buffer, dense_strides(outputs[custom.output].sizes)};
    if (!is_new ||
        std::all_of(outputs.begin(), outputs.end(), [](const Operand& x) { return element_count(x.sizes) == 0; })) {
      return std::nullopt;
    }
    CustomStep step{custom, {}, outputs};
    for (const NodeId arg : node.args) step.inputs.push_back(operand(arg));
    const std::uint64_t elements = node.args.empty() ? 0 : count_of(graph_[node.args[0]]);
    const wf_custom& table = custom.code->table;
    const auto scratch = static_cast<std::int64_t>(table.scratch_bytes + table.scratch_bytes_per_element * elements);
    step.scratch = {new_buffer(DType::uint8, scratch), {scratch}};
    return step;
  }

  void compute(NodeId id) {
    const Node& node = graph_[id];
    Step step{Kernel{}, {}, fusion_.stored[id]};
    if (node.stage >= 0) step.stages = {node.stage};
    if (node.as<op::Custom>() != nullptr) {
      if (auto custom = custom_step(id))
        plan_.steps.push_back({std::move(*custom), step.stages, "it is a plugin's own code"});
      return;
    }
    const BufferId buffer = allocate(id);
    if (count_of(node) == 0) return;
    if (const auto* fft = node.as<op::Fft>(); fft != nullptr && fft->library) {
      step.work = LibraryFft{fft->kind, fft->axes, operand(node.args[0]), operand(id)};

    } else if (const auto* scan = node.as<op::Scan>()) {
      const auto state = node.args.size() > 1 ? std::optional(operand(node.args[1]).buffer) : std::nullopt;
      step.work = ScanStep{*scan, operand(node.args[0]), operand(id), state};
    } else if (node.as<op::Scatter>() != nullptr) {
      step.work = ScatterStep{operand(node.args[0]), operand(node.args[1]), operand(id)};
    } else {
      std::set<StageId> stages;
      Kernel kernel = fusion_.drafts.at(id).finish([this](NodeId x) { return storage_of(x); }, storage_.at(id), stages);
      if (plan_.limits.gpu) align_sink(kernel);
      step.work = std::move(kernel);
      step.stages.assign(stages.begin(), stages.end());
    }

    const std::vector<BufferId> read = buffers_read(step);
    const auto is_table = [&](BufferId source) { return plan_.buffers[source].place == Place::table; };
    const bool once = constant_[id] && !output_slot(id) && bytes_of(node) <= table_limit_bytes &&
                      std::all_of(read.begin(), read.end(), is_table);
    if (once) plan_.buffers[buffer].place = Place::table;
    (once ? plan_.setup : plan_.steps).push_back(std::move(step));
  }

  const Graph& graph_;
  const Fusion& fusion_;
  std::vector<bool> constant_;
  std::map<NodeId, Storage> storage_;
  std::map<std::pair<const CustomCode*, std::vector<NodeId>>, std::vector<Operand>> custom_outputs_;
  Plan plan_;
};

}  // namespace

Plan schedule(const Graph& graph, const Fusion& fusion, const DeviceLimits& limits) {
  return Scheduler(graph, fusion, limits).run();
}

}  // namespace wavefuse::core
