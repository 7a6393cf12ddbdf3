#include "split/sweep.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t longest_period = std::int64_t{1} << 22;

Flow scaled(Flow flow, int axis, std::int64_t times, std::int64_t over) {
  const std::int64_t indices = (Extent(flow.indices) * times).value();
  const std::int64_t period = (Extent(flow.period) * over).value();
  const std::int64_t common = std::gcd(indices, period);
  return {axis, indices / common, period / common, flow.history};
}

// Whether the operation itself depends on a length that only the end of the input tells.
bool awaits_length(const Node& node, int axis) {
  for (int other = 0; other < node.rank(); ++other) {
    if (axis >= 0 && other != axis && !node.shape[other].known()) return true;
  }
  if (const auto* slice = node.as<op::Slice>()) return !slice->start.known();
  if (const auto* pad = node.as<op::Pad>()) return !pad->before.known();
  return node.as<op::Length>() != nullptr;
}

class Analysis {
 public:
  Analysis(const Graph& graph, int slot, int axis, const CanRead& can_read)
      : open_(graph), graph_(bind_length(graph, distant_length)), seeds_{{graph.inputs[slot], Flow{axis}}} {
    do {
      follow_seeds();
    } while (add_seeds(can_read));
  }

  std::vector<Flow> flows;
  std::vector<Product> products;  // reductions and collections, with no slots yet
  std::vector<NodeId> blocked;    // they need a streaming argument whole
  std::optional<Obstacle> obstacle;

 private:
  struct Trace {
    bool waits = false;   // for the end of this sweep
    bool costly = false;  // more than maps and views lead to it
    NodeId seed = -1;
  };

  void follow_seeds() {
    flows.assign(graph_.nodes.size(), {});
    traces_.assign(graph_.nodes.size(), {});
    products.clear();
    blocked.clear();
    obstacle.reset();
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      const std::vector<NodeId>& args = graph_[id].args;
      const auto any = [&](auto test) { return std::any_of(args.begin(), args.end(), test); };
      const bool streaming = any([&](NodeId arg) { return flows[arg].streams(); });
      if (const auto seed = seeds_.find(id); seed != seeds_.end()) {
        flows[id] = seed->second;
        traces_[id].seed = id;
      } else if (any([&](NodeId arg) { return traces_[arg].waits; }) || awaits_length(open_[id], -1)) {
        traces_[id].waits = true;
        if (streaming && !obstacle) obstacle = Obstacle{graph_[id].stage, true};
      } else if (streaming && !follow(id) && !summarize(id)) {
        block(id);
      }
    }
  }

  bool follow(NodeId id) {
    for (int axis = 0; axis < graph_[id].rank(); ++axis) {
      const std::optional<Links> links = links_along(graph_, id, axis);
      if (links && !awaits_length(open_[id], axis) && follow(id, axis, *links)) return true;
    }
    return false;
  }

  bool follow(NodeId id, int axis, const Links& links) {
    const Node& node = graph_[id];
    const auto* concat = node.as<op::Concat>();
    const bool appends = concat != nullptr && concat->axis == axis;
    Flow flow;
    Trace trace{.costly = node.as<op::Map>() == nullptr && (!is_view(node) || node.as<op::Convolve>() != nullptr)};
    std::set<NodeId> seeds;
    for (std::size_t i = 0; i < links.size(); ++i) {
      const Flow& given = flows[node.args[i]];
      if (appends && i + 1 < links.size() && !open_[node.args[i]].shape[axis].known()) return false;
      if (!given.streams()) continue;
      if (!links[i] || links[i]->axis != given.axis) return false;
      Flow next = scaled(given, axis, links[i]->per, links[i]->step);
      next.history += links[i]->shared() * static_cast<double>(given.period) / static_cast<double>(given.indices);
      // In either case one piece would need two distant parts of an input.
      const bool repeats = !seeds.insert(traces_[node.args[i]].seed).second;
      const bool drifts = flow.streams() && (flow.indices != next.indices || flow.period != next.period);
      if (appends ? repeats : drifts) return false;
      next.history = std::max(next.history, flow.history);
      flow = next;
      trace.costly = trace.costly || traces_[node.args[i]].costly;
    }
    trace.seed = *seeds.begin();
    flows[id] = flow;
    traces_[id] = trace;
    return true;
  }

  bool summarize(NodeId id) {
    const Node& node = graph_[id];
    int axis = -1;
    for (const NodeId arg : node.args) {
      if (flows[arg].streams() && axis >= 0 && flows[arg].axis != axis) return false;
      axis = std::max(axis, flows[arg].axis);
    }
    const auto* reduce = node.as<op::Reduce>();
    if (reduce != nullptr ? !contains(reduce->axes, axis) : node.as<op::Scatter>() == nullptr) return false;
    const bool searches = reduce != nullptr && reduce->part_of_argmax;
    // An argmax is searched within each piece, so it takes one pass and never compares two computations of a value.
    if (searches && reduce->op == ReduceOp::max) return true;
    products.push_back({searches ? Product::Kind::search : Product::Kind::reduction, id, axis, -1});
    traces_[id].waits = true;
    return true;
  }

  void block(NodeId id) {
    traces_[id].waits = true;
    blocked.push_back(id);
    if (!obstacle || obstacle->takes_two_passes) obstacle = Obstacle{graph_[id].stage, false};
    for (const NodeId arg : graph_[id].args) {
      if (!flows[arg].streams() || !element_count(open_[arg].shape).known()) continue;
      // Holding a mere view or conversion of the input would gain nothing.
      const bool gains = traces_[arg].costly || 2 * count_of(graph_[arg]) < count_of(graph_[traces_[arg].seed]);
      const bool listed =
          std::any_of(products.begin(), products.end(), [&](const Product& p) { return p.node == arg; });
      if (gains && !listed) products.push_back({Product::Kind::collection, arg, flows[arg].axis, -1});
    }
  }

  // Walks back from the streaming nodes to the inputs that they read in ranges.
  bool add_seeds(const CanRead& can_read) {
    std::vector<Flow> wanted = flows;
    for (const Product& product : products) {
      if (!product.is_partial()) continue;
      const std::vector<NodeId>& args = graph_[product.node].args;
      const Flow flow = flows[args[flows[args[0]].streams() ? 0 : 1]];
      for (const NodeId arg : args) wanted[arg] = flow;
    }
    const std::size_t known = seeds_.size();
    for (auto id = static_cast<NodeId>(wanted.size()); id-- > 0;) {
      if (!wanted[id].streams()) continue;
      if (const auto input = std::find(graph_.inputs.begin(), graph_.inputs.end(), id); input != graph_.inputs.end()) {
        const Flow flow{wanted[id].axis, wanted[id].indices, wanted[id].period};
        if (can_read(static_cast<int>(input - graph_.inputs.begin()), flow.axis)) seeds_.try_emplace(id, flow);
        continue;
      }
      const Links links = links_along(graph_, id, wanted[id].axis).value_or(Links());
      for (std::size_t i = 0; i < links.size(); ++i) {
        Flow& arg = wanted[graph_[id].args[i]];
        if (links[i] && !arg.streams()) arg = scaled(wanted[id], links[i]->axis, links[i]->step, links[i]->per);
      }
    }
    return seeds_.size() > known;
  }

  const Graph& open_;
  Graph graph_;
  std::map<NodeId, Flow> seeds_;
  std::vector<Trace> traces_;
};

// A transform over the swept axis and others becomes two, of which the first can be done in pieces.
std::optional<Graph> separate_transforms(const Graph& graph, const Analysis& analysis) {
  bool changed = false;
  Graph result = rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    const auto* fft = node.as<op::Fft>();
    if (fft == nullptr || fft->axes.size() < 2 || !contains(analysis.blocked, id)) return builder.add(std::move(node));
    const int axis = analysis.flows[graph[id].args[0]].axis;
    Axes first = fft->axes;
    std::erase(first, axis);
    Axes second{axis};
    const bool along_real_axis = axis == fft->axes.back();
    if (fft->kind == FftKind::real_inverse && !along_real_axis) {
      second.push_back(first.back());
      first.pop_back();
    }
    if (first.empty() || (fft->kind == FftKind::real_forward && along_real_axis)) return builder.add(std::move(node));
    changed = true;
    const NodeId half =
        builder.fft(node.args[0], fft->kind == FftKind::real_inverse ? FftKind::inverse : fft->kind, first);
    return builder.fft(half, fft->kind == FftKind::real_forward ? FftKind::forward : fft->kind, second,
                       length_of(node, second.back()));
  });
  return changed ? std::optional(std::move(result)) : std::nullopt;
}

void measure_steps(Sweep& sweep) {
  for (const Flow& flow : sweep.flows) {
    if (!flow.streams()) continue;
    if (flow.period <= longest_period && std::lcm(sweep.period, flow.period) <= longest_period) {
      sweep.period = std::lcm(sweep.period, flow.period);
    }
    sweep.history = std::max(sweep.history, static_cast<std::int64_t>(std::ceil(flow.history)));
  }
}

}  // namespace

bool Sweep::carries_state(NodeId id) const {
  const auto* scan = graph[id].as<op::Scan>();
  return scan != nullptr && scan->axis == flows[id].axis;
}

bool Sweep::carries_state() const {
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    if (carries_state(id)) return true;
  }
  return false;
}

Split split(const Workload& work, int slot, int axis, const CanRead& can_read) {
  const Graph graph = without_unused(work.graph);
  Analysis analysis(graph, slot, axis, can_read);
  if (auto separated = separate_transforms(graph, analysis)) {
    return split({std::move(*separated), work.output_slots}, slot, axis, can_read);
  }

  Split result{
      {graph, bind_length(graph, distant_length), std::move(analysis.flows), std::move(analysis.products), slot},
      {graph},
      analysis.obstacle};
  Sweep& sweep = result.sweep;
  Graph& rest = result.rest.graph;
  for (Product& product : sweep.products) {
    product.slot = static_cast<int>(rest.inputs.size());
    rest.nodes[product.node].op = op::Input{product.slot};
    rest.nodes[product.node].args.clear();
    rest.inputs.push_back(product.node);
  }
  rest.outputs.clear();
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    const NodeId output = graph.outputs[i];
    if (sweep.flows[output].streams()) {
      sweep.products.push_back({Product::Kind::output, output, sweep.flows[output].axis, work.output_slots[i]});
    } else {
      rest.outputs.push_back(output);
      result.rest.output_slots.push_back(work.output_slots[i]);
    }
  }
  measure_steps(sweep);
  return result;
}

Sweep all_at_once(const Workload& work) {
  Sweep sweep{work.graph, work.graph, std::vector<Flow>(work.graph.nodes.size())};
  for (std::size_t i = 0; i < work.output_slots.size(); ++i) {
    sweep.products.push_back({Product::Kind::output, work.graph.outputs[i], -1, work.output_slots[i]});
  }
  return sweep;
}

Graph without_unused(const Graph& graph) {
  return rewrite(graph, [](Builder& builder, Node node, NodeId) { return builder.add(std::move(node)); });
}

std::vector<bool> inputs_used(const Graph& graph) {
  const std::vector<bool> needed = find_needed(graph);
  std::vector<bool> used;
  for (const NodeId input : graph.inputs) used.push_back(needed[input]);
  return used;
}

NodeId searched_maximum(const Graph& graph, NodeId search) {
  NodeId id = search - 1;
  while (graph[id].as<op::Reduce>() == nullptr) --id;
  return id;
}

}  // namespace wavefuse::core
