#include <algorithm>

#include "ir/ops/constant.hpp"
#include "ir/ops/input.hpp"
#include "ir/ops/library_fft.hpp"
#include "ir/ops/materialize.hpp"
#include "ir/ops/result.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

using Place = Buffer::Place;

class Scheduler {
 public:
  Scheduler(const Graph& graph, const Fusion& fusion, const Target& target, const PlanOptions& options)
      : graph_(graph),
        fusion_(fusion),
        options_(options),
        constant_(find_constants(graph)),
        common_(find_common(graph)) {
    plan_.target = target;
    plan_.stages = graph.stages;
    for (std::size_t slot = 0; slot < graph.outputs.size(); slot++)
      output_slots_[graph.outputs[slot]] = static_cast<int>(slot);
  }

  Plan run() && {
    for (NodeId id = 0; id < std::ssize(graph_.nodes); id++) {
      const Node& node = graph_[id];
      if (const auto* input = node.as<op::Input>()) {
        plan_.buffers[allocate(id)] = {Place::input, node.dtype, count_of(node), input->slot};
        plan_.buffers.back().strided = !input->strides.empty();
        if (!input->strides.empty()) storage_[id].strides = input->strides;
      } else if (!fusion_.stored[id].empty() && (fusion_.tails.contains(id) || !share(id))) {
        compute(id);
      }
    }
    return std::move(plan_);
  }

 private:
  std::optional<int> output_slot(NodeId id) const {
    const auto found = output_slots_.find(id);
    return found == output_slots_.end() ? std::nullopt : std::optional(found->second);
  }

  BufferId new_buffer(DType dtype, std::int64_t count) {
    plan_.buffers.push_back({Place::arena, dtype, count});
    return static_cast<BufferId>(plan_.buffers.size()) - 1;
  }

  BufferId allocate(NodeId id) {
    Sizes sizes = sizes_of(graph_[id].shape);
    const auto* written = graph_[id].as<op::Materialize>();
    if (written != nullptr && written->state_slot >= 0) {
      return (storage_[id] = storage_.at(graph_.inputs[written->state_slot])).buffer;
    }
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
    if (written == nullptr || written->pitch != 0 || written->copy == op::Materialize::Copy::always) return false;
    NodeId source = graph_[id].args[0];
    while (!storage_of(source) && keeps_order(graph_, graph_[source])) source = graph_[source].args[0];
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

  std::vector<Operand> allocate_results(NodeId id) {
    const Node& node = graph_[id];
    if (node.results.empty()) return {{allocate(id), sizes_of(node.shape)}};
    std::vector<Operand> results;
    for (const auto& [dtype, shape] : node.results) {
      const bool is_state = carries_state(node) && results.size() + 1 == node.results.size();
      const Sizes sizes = sizes_of(shape);
      results.push_back(is_state ? operand(node.args.back()) : Operand{new_buffer(dtype, element_count(sizes)), sizes});
    }
    return results;
  }

  Step own_step(NodeId id, const std::vector<Operand>& results) {
    const Node& node = graph_[id];
    std::vector<Operand> inputs;
    inputs.reserve(node.args.size());
    for (const NodeId arg : node.args) inputs.push_back(operand(arg));
    const std::vector<StageId> stages = node.stage >= 0 ? std::vector{node.stage} : std::vector<StageId>();
    if (const auto* library = node.as<op::LibraryFft>()) {
      return {LibraryFft{library->fft.kind, library->fft.axes, inputs[0], results[0]}, stages, fusion_.stored[id]};
    }
    if (node.as<op::Repeat>() != nullptr) return loop_step(id, inputs, results);
    const auto* custom = node.as<op::Custom>();
    if (custom == nullptr) return {OperationStep{node.op, inputs, results, node.regions}, stages, fusion_.stored[id]};
    const std::uint64_t elements = inputs.empty() ? 0 : element_count(inputs[0].sizes);
    const wf_custom& table = custom->code->table;
    const auto scratch = static_cast<std::int64_t>(table.scratch_bytes + table.scratch_bytes_per_element * elements);
    return {CustomStep{*custom, inputs, results, {new_buffer(DType::uint8, scratch), {scratch}}}, stages,
            "it is a plugin's own code"};
  }

  Step loop_step(NodeId id, const std::vector<Operand>& inputs, const std::vector<Operand>& results) {
    const Node& node = graph_[id];
    const op::Repeat& loop = *node.as<op::Repeat>();
    Plan body = plan_body(graph_, *node.regions[0], plan_.target, options_);
    if (loop.rounds_in_kernel > 1 && !repeat_in_kernel(body, loop.rounds_in_kernel)) {
      throw std::logic_error("a loop's body does not fit on chip as planned");
    }
    std::set<StageId> stages;
    for (const Step& step : body.steps) stages.insert(step.stages.begin(), step.stages.end());
    std::erase_if(stages, [&](StageId stage) { return stage <= node.stage; });
    std::vector<StageId> ordered(stages.begin(), stages.end());
    if (node.stage >= 0) ordered.insert(ordered.begin(), node.stage);
    LoopStep step{loop, std::make_shared<const Plan>(std::move(body)), inputs, results};
    for (int i = 0; i < loop.carried && loop.times > 1; i++) {
      const Buffer like = plan_.buffers[results[i].buffer];
      step.spares.push_back({new_buffer(like.dtype, like.count), results[i].sizes});
    }
    return {std::move(step), std::move(ordered), fusion_.stored[id]};
  }

  Step generated_step(NodeId id, const Operand& result) {
    std::set<StageId> stages;
    const Draft::Memory memory = [this](NodeId x) { return storage_of(x); };
    const Storage destination = storage_of(id).value_or(Storage{result.buffer, dense_strides(result.sizes)});
    if (const auto tail = fusion_.tails.find(id); tail != fusion_.tails.end()) {
      FusedStep fused = fused_step(graph_, tail->second, memory, destination, stages);
      return {std::move(fused), {stages.begin(), stages.end()}, fusion_.stored[id]};
    }
    Kernel kernel = fusion_.drafts.at(id).finish(memory, destination, stages);
    inline_short_reductions(kernel, plan_.target.most_terms_in_line);
    if (plan_.target.stores_from_registers) align_sink(kernel);
    return {std::move(kernel), {stages.begin(), stages.end()}, fusion_.stored[id]};
  }

  void compute(NodeId id) {
    const Node& node = graph_[id];
    if (const auto* result = node.as<op::Result>()) {
      const Operand& own = results_.at(node.args[0])[result->index];
      storage_[id] = {own.buffer, dense_strides(own.sizes)};
      return;
    }
    const std::vector<Operand>& results = results_[id] = allocate_results(id);
    if (std::ranges::all_of(results, [](const Operand& result) { return element_count(result.sizes) == 0; })) return;
    Step step = is_opaque(node) && !fusion_.tails.contains(id) ? own_step(id, results) : generated_step(id, results[0]);

    const auto is_in = [&](Place place) {
      return [&, place](BufferId buffer) { return plan_.buffers[buffer].place == place; };
    };
    const std::vector<BufferId> written = buffers_written(step);
    // A constant that starts a state lies in an input, which no setup step has.
    const auto is_at_hand = [&](BufferId buffer) {
      return is_in(Place::table)(buffer) || (!constant_[id] && is_in(Place::input)(buffer));
    };
    if (!(constant_[id] || common_[id]) || bytes_of(node) > table_limit_bytes ||
        !std::ranges::all_of(written, is_in(Place::arena)) || !std::ranges::all_of(buffers_read(step), is_at_hand)) {
      return plan_.steps.push_back(std::move(step));
    }
    for (const BufferId buffer : written) plan_.buffers[buffer].place = Place::table;
    if (constant_[id]) return plan_.setup.push_back(std::move(step));
    plan_.steps.insert(plan_.steps.begin() + static_cast<std::ptrdiff_t>(plan_.common_steps++), std::move(step));
  }

  const Graph& graph_;
  const Fusion& fusion_;
  const PlanOptions& options_;
  std::vector<bool> constant_;
  std::vector<bool> common_;
  std::map<NodeId, Storage> storage_;
  std::map<NodeId, int> output_slots_;
  std::map<NodeId, std::vector<Operand>> results_;  // of each step of its own
  Plan plan_;
};

}  // namespace

Plan schedule(const Graph& graph, const Fusion& fusion, const Target& target, const PlanOptions& options) {
  return Scheduler(graph, fusion, target, options).run();
}

}  // namespace wavefuse::core
