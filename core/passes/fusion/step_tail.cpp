#include "passes/fusion/step_tail.hpp"

#include "ir/ops/views/reshape.hpp"
#include "ir/ops/views/slice.hpp"
#include "ir/ops/views/transpose.hpp"
#include "passes/fusion/inliner.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

constexpr int most_tail_atoms = 24;

Variables loops_over(const Node& node) {
  Variables loops;
  for (const std::int64_t size : sizes_of(node.shape)) loops.push_back({static_cast<int>(loops.size()), size});
  return loops;
}

// Moves the tail's place from the view's argument to the view.
bool pass_through(StepTail& tail, const Node& view, const Node& source) {
  if (view.as<op::Reshape>() != nullptr) {
    tail.at = reshape_indices(tail.at, sizes_of(source.shape), sizes_of(view.shape));
  } else if (const auto* transpose = view.as<op::Transpose>()) {
    const Indices before = tail.at;
    for (std::size_t i = 0; i < before.size(); i++) tail.at[i] = before[transpose->order[i]];
  } else if (const auto* slice = view.as<op::Slice>(); slice != nullptr && slice->step == 1) {
    Index& index = tail.at[slice->axis];
    index = index - slice->start.value();
    if (lies_within(index, slice->count.value()) != true) tail.guards.push_back({index, slice->count.value()});
    if (slice->count == 1) index = 0;
  } else {
    return false;
  }
  return std::ranges::all_of(tail.at, [](const Index& index) { return atom_count(index) <= most_tail_atoms; });
}

}  // namespace

StepTail bare_tail(const Graph& graph, NodeId step) {
  const Variables loops = loops_over(graph[step]);
  return {step, step, loops, Indices(loops.begin(), loops.end())};
}

std::optional<StepTail> find_tail(const Graph& graph, const std::vector<std::vector<NodeId>>& users, NodeId step,
                                  const std::function<bool(NodeId)>& is_stored) {
  StepTail tail = bare_tail(graph, step);
  std::set<NodeId> frontier(users[step].begin(), users[step].end());
  while (!frontier.empty()) {
    const NodeId next = frontier.extract(frontier.begin()).value();
    const Node& node = graph[next];
    // Maps may branch and meet again, but everything must pass through a view or the end.
    const bool keeps_places =
        (node.role() == Role::map || node.role() == Role::store) && node.shape == graph[tail.end].shape;
    if (!keeps_places && !(frontier.empty() && is_view(node) && pass_through(tail, node, graph[tail.end])))
      return std::nullopt;
    tail.end = next;
    if (is_stored(next)) return frontier.empty() ? std::optional(tail) : std::nullopt;
    frontier.insert(users[next].begin(), users[next].end());
  }
  return std::nullopt;
}

FusedStep fused_step(const Graph& graph, const StepTail& tail, const Draft::Memory& memory, const Storage& destination,
                     std::set<StageId>& stages) {
  const Node& step = graph[tail.step];
  const Inliner::Source source = [&](NodeId id, const Indices& at) -> std::optional<Instruction> {
    if (id == tail.step) return Instruction{code::Read{0, {}}, step.dtype, step.stage};
    const std::optional<Storage> storage = id == tail.end ? std::nullopt : memory(id);
    if (!storage) return std::nullopt;
    return Instruction{code::Load{storage->buffer, storage->offset_of(at)}, graph[id].dtype, graph[id].stage};
  };
  FusedStep fused{step.op, {}, step.dtype};
  for (const NodeId arg : step.args) {
    if (carries_state(step) && fused.inputs.size() + 1 == step.args.size()) {
      fused.state = memory(arg)->buffer;
      break;
    }
    const Variables loops = loops_over(graph[arg]);
    Inliner inliner(graph, source, stages);
    const ValueId value = inliner.element(arg, Indices(loops.begin(), loops.end()));
    fused.inputs.push_back({loops, inliner.program(), value});
  }
  if (step.stage >= 0) stages.insert(step.stage);
  Inliner inliner(graph, source, stages);
  const ValueId value = inliner.element(tail.end, tail.at);
  fused.sink = {
      tail.axes, tail.guards, inliner.program(), destination.buffer, {{destination.offset_of(tail.at), value}}};
  return fused;
}

}  // namespace wavefuse::core
