#include "passes/cut.hpp"

#include "ir/ops/input.hpp"
#include "ir/ops/scalar.hpp"
#include "ir/ops/views/gather.hpp"

namespace wavefuse::core {
namespace {

using InputKind = Cut::Input::Kind;

// A result can be cut only where the node that computes it can.
std::optional<Links> links_for(const Graph& graph, NodeId id, int axis, const LinksOf& links_of) {
  std::optional<Links> links = links_of(id, axis);
  return links && graph[id].role() == Role::result && !links_of(graph[id].args[0], axis) ? std::nullopt : links;
}

bool is_zero(const Graph& graph, NodeId id) {
  while (graph[id].role() == Role::view) id = graph[id].args[0];
  return graph[id].as<op::Scalar>() != nullptr && *graph[id].as<op::Scalar>() == op::Scalar{0.0};
}

}  // namespace

void add_need(std::vector<Need>& needs, const Graph& graph, NodeId id, int axis, Range range) {
  range = axis == whole_array ? Range{0, 1} : overlap(range, {0, length_of(graph[id], axis)});
  if (!range.empty()) needs[id][axis] = hull(needs[id][axis], range);
}

void pass_on_needs(std::vector<Need>& needs, const Graph& graph, NodeId id, const LinksOf& links_of) {
  const std::vector<NodeId>& args = graph[id].args;
  for (const auto& [axis, range] : Need(needs[id])) {
    if (axis == whole_array) continue;
    const std::optional<Links> links = links_for(graph, id, axis, links_of);
    if (!links) add_need(needs, graph, id, whole_array, {});
    for (std::size_t i = 0; links && i < links->size(); ++i) {
      const std::optional<Link>& link = (*links)[i];
      add_need(needs, graph, args[i], link ? link->axis : whole_array, link ? link->needed(range) : Range{});
    }
  }
  if (!needs[id].contains(whole_array)) return;
  for (const NodeId arg : args) add_need(needs, graph, arg, whole_array, {});
}

Cutter::Cutter(const Graph& graph, const std::vector<Need>& needs, const LinksOf& links_of,
               const std::map<NodeId, std::int64_t>& checkpoints, Cut& cut)
    : graph_(graph), links_of_(links_of), checkpoints_(checkpoints), cut_(cut), builder_(cut.graph) {
  cut.graph.stages = graph.stages;
  // A stream is cut for each of its chunks, where growing these would show.
  cut.graph.nodes.reserve(4 * graph.nodes.size());
  cut.signature.reserve(16 * graph.nodes.size());
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    builder_.set_stage(graph[id].stage);
    for (const auto& [axis, range] : needs[id]) {
      made_[{id, axis}] = axis == whole_array ? Made{make_whole(id), 0} : make_piece(id, axis, range);
      sign({id, axis, range.size()});
    }
  }
  if (offsets_ >= 0) cut.graph.nodes[offsets_].shape = {std::ssize(cut.offsets)};
}

void Cutter::sign(std::initializer_list<std::int64_t> numbers) { cut_.signature.insert(cut_.signature.end(), numbers); }

void Cutter::output(NodeId value) {
  builder_.output(value);
  sign({value});
}

NodeId Cutter::add_input(Cut::Input input, Node node) {
  node.op = op::Input{static_cast<int>(cut_.inputs.size())};
  cut_.inputs.push_back(input);
  return cut_.graph.inputs.emplace_back(builder_.add(std::move(node)));
}

NodeId Cutter::window(NodeId id, int axis, Range range) {
  const Made made = made_.at({id, axis});
  if (axis == whole_array) return made.node;
  if (range == Range{made.begin, made.begin + length_of(builder_[made.node], axis)}) return made.node;
  const auto [entry, added] = windows_.try_emplace({id, axis, range.begin, range.end});
  if (added) {
    const StageId reader = builder_.set_stage(graph_[id].stage);
    entry->second = crop(made.node, axis, range.begin - made.begin, range.size());
    builder_.set_stage(reader);
  }
  sign({entry->second});
  return entry->second;
}

std::vector<NodeId> Cutter::partial_results(NodeId id, int axis, Range range) {
  Node node = graph_[id];
  builder_.set_stage(node.stage);
  for (NodeId& arg : node.args) arg = window(arg, axis, range);
  return builder_.results(builder_.add(builder_.inferred(std::move(node))));
}

NodeId Cutter::make_whole(NodeId id) {
  Node node = graph_[id];
  if (const auto* input = node.as<op::Input>()) return add_input({InputKind::whole, input->slot}, node);
  for (NodeId& arg : node.args) arg = window(arg, whole_array, {});
  return builder_.add(std::move(node));
}

Made Cutter::make_piece(NodeId id, int axis, Range range) {
  Piece piece{builder_, *this, graph_[id], axis, range};
  Node& node = piece.node;
  resize(node, axis, range.size());
  const std::optional<Links> links = links_for(graph_, id, axis, links_of_);
  if (!links) {
    node.op = op::Gather{axis};
    node.args = {window(id, whole_array, {}), positions(range)};
    node.regions.clear();
    return piece.keep();
  }
  if (const auto* input = node.as<op::Input>()) {
    return {add_input({InputKind::piece, input->slot, axis, range}, node), range.begin};
  }

  node.args.clear();
  for (std::size_t i = 0; i < links->size(); ++i) {
    const NodeId arg = graph_[id].args[i];
    const std::optional<Link>& link = (*links)[i];
    if (!link) {
      node.args.push_back(window(arg, whole_array, {}));
      continue;
    }
    Range given = overlap(link->needed(range), {0, length_of(graph_[arg], link->axis)});
    sign({std::max<std::int64_t>(given.size(), 0)});
    if (given.empty()) continue;
    if (node.role() == Role::result) {  // several results can't be cropped together
      const Made all = made_.at({arg, link->axis});
      given = {all.begin, all.begin + length_of(builder_[all.node], link->axis)};
    }
    node.args.push_back(window(arg, link->axis, given));
    std::tie(piece.link, piece.given) = std::tie(*link, given);
  }
  const bool lacks_argument = node.args.size() < links->size() && (node.role() != Role::join || node.args.empty());
  if (lacks_argument) return {builder_.zeros(node.dtype, node.shape), range.begin};
  current_ = id;
  current_begin_ = range.begin;
  return graph_[id].op->cut(piece);
}

NodeId Cutter::positions(Range range) {
  // The count of offsets is only known at the end.
  if (offsets_ < 0)
    offsets_ = add_input({InputKind::offsets}, {{}, {}, DType::float64, {distant_length}, {plain_axis()}});
  cut_.offsets.push_back(static_cast<double>(range.begin));
  const NodeId start = builder_.slice(offsets_, 0, std::ssize(cut_.offsets) - 1, 1);
  return builder_.map(WF_MAP_ADD, {builder_.iota(range.size()), start});
}

std::shared_ptr<const std::int64_t> Cutter::offset(std::int64_t index) {
  cut_.custom_offsets.push_back(index);
  return cut_.custom_offset_places.emplace_back(std::make_shared<std::int64_t>());
}

NodeId Cutter::crop(NodeId x, int axis, std::int64_t start, std::int64_t count) {
  const std::int64_t length = length_of(builder_[x], axis);
  const Range inside = overlap({start, start + count}, {0, length});
  sign({x, start, count});
  if (inside.empty()) {
    Shape shape = builder_[x].shape;
    shape[axis] = count;
    return builder_.zeros(builder_[x].dtype, shape);
  }
  if (inside.size() < length) x = builder_.slice(x, axis, inside.begin, inside.size());
  return inside.size() == count ? x : builder_.pad(x, axis, inside.begin - start, start + count - inside.end);
}

// A state's memory starts as zeros, so with those for a first value the first piece is like any other.
NodeId Cutter::state(NodeId first) {
  const bool starts = current_begin_ == 0 && !is_zero(cut_.graph, first);
  sign({starts ? 1 : 0});
  cut_.inputs.push_back({InputKind::state, current_});
  return builder_.state(first, starts);
}

std::int64_t Cutter::checkpoint() {
  const std::int64_t count = checkpoints_.at(current_) - current_begin_;
  sign({count});
  return count;
}

}  // namespace wavefuse::core
