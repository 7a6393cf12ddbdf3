#include "ir/regions/recurrence.hpp"

#include <map>
#include <set>

#include "ir/ops/input.hpp"
#include "ir/ops/map.hpp"
#include "ir/ops/parameter.hpp"
#include "ir/ops/reduce.hpp"
#include "ir/ops/views/broadcast.hpp"
#include "ir/ops/views/reshape.hpp"
#include "ir/regions/extract.hpp"

namespace wavefuse::core {
namespace {

Shape vector_shape(std::int64_t width) { return width == 0 ? Shape() : Shape{width}; }
DType double_type(const Node& node) { return floating_type(is_complex(node.dtype), true); }

// Copies a step out of the graph in which it was described, in the form that op::Recur takes.
class StepCopier {
 public:
  // The parameters are the samples, and then the states. What the step captures is added to `inputs`.
  StepCopier(const Graph& graph, std::vector<StepValue>& inputs, const std::vector<NodeId>& parameters)
      : graph_(graph), inputs_(inputs), first_(parameters.front()), varies_(graph, parameters) {
    for (std::size_t i = 0; i < parameters.size(); i++) {
      const NodeId input = add_input(parameters[i], graph[parameters[i]].shape);
      (i < inputs.size() ? step_.inputs : states_).push_back(input);
      if (i < inputs.size() && inputs[i].width == 0) copies_[inputs[i].value] = input;
    }
  }

  std::shared_ptr<const Graph> copy(const std::vector<NodeId>& outputs) && {
    std::set<NodeId> needed;
    for (std::vector<NodeId> waiting = outputs; !waiting.empty();) {
      const NodeId id = waiting.back();
      waiting.pop_back();
      if (copies_.contains(id) || !needed.insert(id).second || !is_copied(id)) continue;
      waiting.insert(waiting.end(), graph_[id].args.begin(), graph_[id].args.end());
    }
    for (const NodeId id : needed) copies_[id] = is_copied(id) ? computed(graph_[id]) : captured(id);
    for (const NodeId id : outputs) builder_.output(copies_.at(id));
    step_.inputs.insert(step_.inputs.end(), states_.begin(), states_.end());
    for (int slot = 0; slot < std::ssize(step_.inputs); slot++) step_.nodes[step_.inputs[slot]].op = op::Input{slot};
    return std::make_shared<const Graph>(std::move(step_));
  }

 private:
  NodeId add_input(NodeId id, const Shape& shape) {
    return copies_[id] = builder_.apply(op::Input{}, {}, double_type(graph_[id]), shape);
  }

  // It changes only how a value is laid out, which one sample does not see.
  bool is_transparent(const Node& node) const {
    if (node.as<op::Broadcast>() != nullptr) return true;
    return node.as<op::Reshape>() != nullptr &&
           (node.shape == graph_[node.args[0]].shape || element_count(node.shape) == 1);
  }

  bool is_copied(NodeId id) const {
    const Node& node = graph_[id];
    if (node.as<op::Scalar>() != nullptr) return true;
    if (const auto* reduce = node.as<op::Reduce>()) return varies_(id) && reduce->op == ReduceOp::sum;
    return id > first_ && (is_transparent(node) || (node.as<op::Map>() != nullptr && !is_integer(node.dtype)));
  }

  NodeId computed(const Node& node) {
    std::vector<NodeId> args;
    args.reserve(node.args.size());
    for (const NodeId arg : node.args) args.push_back(copies_.at(arg));
    const auto* map = node.as<op::Map>();
    const bool converts_nothing =
        map != nullptr && map->op == ScalarOp::cast && builder_[args[0]].dtype == double_type(node);
    const bool sums_nothing = node.as<op::Reduce>() != nullptr && count_of(builder_[args[0]]) == 1;
    if (is_transparent(node) || converts_nothing || sums_nothing) return args[0];
    return builder_.apply(node.op, std::move(args), double_type(node));
  }

  NodeId captured(NodeId id) {
    if (varies_(id)) {
      reject(
          fmt::format("a step may only do arithmetic on samples and states, and not '{}'", graph_[id].op->traits.name),
          "do that before or after the recurrence");
    }
    inputs_.push_back({id});
    return step_.inputs.emplace_back(add_input(id, {}));
  }

  const Graph& graph_;
  std::vector<StepValue>& inputs_;
  NodeId first_;
  Dependence varies_;
  Graph step_;
  Builder builder_{step_};
  std::vector<NodeId> states_;
  std::map<NodeId, NodeId> copies_;
};

void check_widths(const Graph& step, std::size_t states) {
  for (std::size_t back = 1; back <= step.outputs.size(); back++) {
    const std::int64_t given = count_of(step[step.outputs[step.outputs.size() - back]]);
    const std::int64_t wanted = back <= states ? count_of(step[step.inputs[step.inputs.size() - back]]) : 1;
    if (given == 1 || given == wanted) continue;
    reject(fmt::format("a step gives a vector of {} in place of {}", given, wanted),
           "a result is one number, and a state keeps its width");
  }
}

std::vector<NodeId> parameters_for(Builder& builder, const std::vector<StepValue>& values) {
  std::vector<NodeId> parameters;
  for (const auto& [value, width] : values) {
    if (width < 0 || width > widest_vector) {
      reject(fmt::format("a step's vector may have up to {} elements, not {}", widest_vector, width));
    }
    parameters.push_back(builder.apply(op::Parameter{}, {}, double_type(builder[value]), vector_shape(width)));
  }
  return parameters;
}

NodeId with_rank(Builder& builder, NodeId x, int rank) {
  Shape shape = builder[x].shape;
  if (std::ssize(shape) == rank) return x;
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return builder.reshape(x, shape);
}

NodeId packed_states(Builder& builder, const std::vector<StepValue>& first, int rank, int axis) {
  Shape shape(rank, 1);
  for (const StepValue& state : first) {
    const Node& own = builder[with_rank(builder, state.value, rank)];
    if (own.shape[axis] != 1) {
      reject(fmt::format("a state's first value must have length 1 along axis {}, but is {}", axis, describe(own)));
    }
    for (int i = 0; i < rank; i++) shape[i] = own.shape[i] == 1 ? shape[i] : own.shape[i];
  }
  std::vector<NodeId> parts;
  for (const auto& [value, width] : first) {
    shape[axis] = std::max<std::int64_t>(width, 1);
    for (int part = 0; part < part_count(builder[value].dtype); part++) {
      const NodeId numbers = builder.map(part == 0 ? WF_MAP_REAL : WF_MAP_IMAG, {value});
      parts.push_back(builder.broadcast(builder.cast(numbers, DType::float64), shape));
    }
  }
  return parts.size() == 1 ? parts[0] : builder.concat(parts, axis);
}

}  // namespace

std::vector<NodeId> build_recurrence(Builder& builder, Recurrence recurrence) {
  std::vector<StepValue>& inputs = recurrence.inputs;
  std::vector<StepValue>& first = recurrence.first;
  std::shared_ptr<const NativeStep>& native = recurrence.native;
  if (inputs.empty() || first.empty()) reject("a recurrence needs an input and a state");
  const int from_end = builder[inputs[0].value].rank() - builder.axis_of(inputs[0].value, recurrence.axis);
  const bool wide = is_double(builder[builder.floating(inputs[0].value)].dtype);

  std::vector<NodeId> samples;
  std::vector<NodeId> states;
  RecurrenceStep step;
  // The reference for --verify runs the traced step, and so checks the native one.
  if (builder.widens()) native.reset();
  for (bool changed = true; std::exchange(changed, false);) {
    samples = parameters_for(builder, inputs);
    states = parameters_for(builder, first);
    builder.in_double([&] { step = recurrence.step(samples, states); });
    for (std::size_t i = 0; i < first.size(); i++) {
      if (!is_complex(builder[step.next.at(i)].dtype) || is_complex(builder[states[i]].dtype)) continue;
      first[i].value = builder.cast(first[i].value, DType::complex128);
      changed = true;
      native.reset();
    }
  }
  std::vector<NodeId> outputs = step.results;
  for (std::size_t i = 0; i < first.size(); i++)
    outputs.push_back(builder.cast(step.next[i], builder[states[i]].dtype));
  const std::size_t own_inputs = inputs.size();
  samples.insert(samples.end(), states.begin(), states.end());
  const std::shared_ptr<const Graph> region = StepCopier(builder.graph(), inputs, samples).copy(outputs);
  check_widths(*region, first.size());
  const auto is_vector = [](const Node& node) { return node.rank() > 0; };
  if (inputs.size() > own_inputs || std::ranges::any_of(region->nodes, is_vector)) native.reset();

  int rank = 0;
  for (const auto& values : {inputs, first}) {
    for (const StepValue& each : values) rank = std::max(rank, builder[each.value].rank());
  }
  const int axis = rank - from_end;
  Node node{.op = op::Recur{axis, wide, native}, .regions = {region}};
  for (const auto& [value, width] : inputs) {
    const NodeId input = with_rank(builder, builder.floating(value), rank);
    const Axis info = builder[input].axes[axis];
    node.args.push_back(width > 1 ? builder.with_axis(builder.pad(input, axis, width - 1, 0), axis, info) : input);
  }
  node.args.push_back(packed_states(builder, first, rank, axis));
  return builder.results(builder.add(builder.inferred(std::move(node))));
}

}  // namespace wavefuse::core
