#include "passes/split/sweep.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "ir/ops/events/pack.hpp"
#include "ir/ops/fft.hpp"
#include "ir/ops/input.hpp"
#include "ir/ops/result.hpp"
#include "ir/ops/views/concat.hpp"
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
  return node.op->awaited_lengths() != 0;
}

class Analysis {
 public:
  Analysis(const Graph& graph, const std::set<int>& pending, const std::vector<int>& slots, int axis,
           const CanRead& can_read, std::int64_t hold_bytes)
      : hold_bytes_(hold_bytes),
        open_(graph),
        graph_(bind_length(graph, distant_length)),
        swept_(graph[graph.inputs[slots.front()]].shape[axis].symbols()) {
    for (const int slot : pending) pending_.insert(graph.inputs[slot]);
    for (const int slot : slots) seeds_.emplace(graph.inputs[slot], Flow{axis});
    do {
      follow_seeds();
    } while (add_seeds(can_read));
  }

  std::vector<Flow> flows;
  std::vector<Product> products;  // reductions and collections, with no slots yet
  std::set<NodeId> packs;         // they can be done on the way
  std::vector<NodeId> blocked;    // they need a streaming argument whole
  std::optional<Obstacle> obstacle;

 private:
  struct Trace {
    bool waits = false;   // for the end of this sweep
    bool costly = false;  // more than maps and views lead to it
    NodeId seed = -1;
    std::optional<Product> merged;  // if it is computed as partial results
  };

  void follow_seeds() {
    flows.assign(graph_.nodes.size(), {});
    traces_.assign(graph_.nodes.size(), {});
    products.clear();
    packs.clear();
    blocked.clear();
    obstacle.reset();
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      const std::vector<NodeId>& args = graph_[id].args;
      const auto any = [&](auto test) { return std::any_of(args.begin(), args.end(), test); };
      const bool streaming = any([&](NodeId arg) { return flows[arg].streams(); });
      if (const auto seed = seeds_.find(id); seed != seeds_.end()) {
        flows[id] = seed->second;
        traces_[id].seed = id;
      } else if (graph_[id].role() == Role::result && traces_[args[0]].merged) {
        summarize_result(id, *traces_[args[0]].merged);
      } else if (any([&](NodeId arg) { return traces_[arg].waits; }) || comes_later(id)) {
        traces_[id].waits = true;
        if (streaming && !obstacle) obstacle = Obstacle{graph_[id].stage, true};
        for (const NodeId arg : args) {
          if (can_collect(arg) && !seeds_.contains(arg) && bytes_of(graph_[arg]) <= hold_bytes_) collect(arg);
        }
      } else if (streaming && !follow(id) && !summarize(id) && !pack(id)) {
        block(id);
      }
    }
  }

  bool comes_later(NodeId id) const {
    return pending_.contains(id) || awaits_length(open_[id], -1) || (symbols_of(open_[id]) & ~swept_) != 0;
  }

  bool pack(NodeId id) {
    const auto crosses = [&](NodeId arg) { return flows[arg].axis > 0; };
    if (graph_[id].as<op::Pack>() == nullptr || std::ranges::any_of(graph_[id].args, crosses)) return false;
    packs.insert(id);
    traces_[id].waits = true;
    return true;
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
    Trace trace{.costly = node.role() != Role::map && !is_view(node)};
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
    const std::optional<ReduceOp> merge = node.op->merge(axis);
    if (!merge) return false;
    const Product product{Product::Kind::reduction, id, axis, -1, *merge};
    if (node.results.empty()) products.push_back(product);
    traces_[id] = {.waits = true, .merged = product};
    return true;
  }

  // Any result but the last is searched within each piece, so that two computations of a value are never compared.
  void summarize_result(NodeId id, Product product) {
    const bool is_last = graph_[id].as<op::Result>()->index + 1 == std::ssize(graph_[product.node].results);
    product.kind = is_last ? Product::Kind::reduction : Product::Kind::search;
    product.node = id;
    products.push_back(product);
    traces_[id].waits = true;
  }

  void block(NodeId id) {
    traces_[id].waits = true;
    blocked.push_back(id);
    if (!obstacle || obstacle->takes_two_passes) obstacle = Obstacle{graph_[id].stage, false};
    for (const NodeId arg : graph_[id].args) {
      if (!can_collect(arg)) continue;
      // Holding a mere view or conversion of the input would gain nothing.
      if (traces_[arg].costly || 2 * count_of(graph_[arg]) < count_of(graph_[traces_[arg].seed])) collect(arg);
    }
  }

  bool can_collect(NodeId id) const { return flows[id].streams() && element_count(open_[id].shape).known(); }
  void collect(NodeId id) {
    if (std::ranges::count(products, id, &Product::node) == 0)
      products.push_back({Product::Kind::collection, id, flows[id].axis, -1});
  }

  // Walks back from the streaming nodes to the inputs that they read in ranges.
  bool add_seeds(const CanRead& can_read) {
    std::vector<Flow> wanted = flows;
    const auto line_up = [&](const std::vector<NodeId>& args) {
      const Flow flow = flows[*std::ranges::find_if(args, [&](NodeId arg) { return flows[arg].streams(); })];
      for (const NodeId arg : args) wanted[arg] = flow;
    };
    for (const Product& product : products) {
      if (product.is_partial()) line_up(graph_[producer_of(graph_, product.node)].args);
    }
    for (const NodeId id : packs) line_up(graph_[id].args);
    const std::size_t known = seeds_.size();
    for (auto id = static_cast<NodeId>(wanted.size()); id-- > 0;) {
      if (!wanted[id].streams()) continue;
      if (const auto* input = graph_[id].as<op::Input>()) {
        const Flow flow{wanted[id].axis, wanted[id].indices, wanted[id].period};
        if (!pending_.contains(id) && can_read(input->slot, flow.axis)) seeds_.try_emplace(id, flow);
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

  std::int64_t hold_bytes_;
  const Graph& open_;
  Graph graph_;
  Symbols swept_;
  std::set<NodeId> pending_;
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

Product::Kind kind_of_output(const Workload& work, std::size_t position) {
  const Node& producer = work.graph[producer_of(work.graph, work.graph.outputs[position])];
  if (producer.as<op::Pack>() != nullptr) return Product::Kind::events;
  return is_tap(work.output_slots[position]) ? Product::Kind::tap : Product::Kind::output;
}

Split split_together(Workload work, const std::vector<int>& slots, int axis, const CanRead& can_read,
                     std::int64_t hold_bytes) {
  const Graph& graph = work.graph = without_unused(work.graph);
  Analysis analysis(graph, work.pending, slots, axis, can_read, hold_bytes);
  if (auto separated = separate_transforms(graph, analysis)) {
    work.graph = std::move(*separated);
    return split_together(std::move(work), slots, axis, can_read, hold_bytes);
  }

  Split result{
      {graph, bind_length(graph, distant_length), std::move(analysis.flows), std::move(analysis.products), slots[0]},
      work,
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
  result.rest.output_slots.clear();
  const bool follows_events = sweep.symbols() > only(pipe_symbol);
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    const NodeId output = graph.outputs[i];
    const int along = analysis.packs.contains(producer_of(graph, output)) ? 0 : sweep.flows[output].axis;
    // Events wait for their end if they cannot be appended.
    if (along == 0 || (along > 0 && !follows_events)) {
      sweep.products.push_back({kind_of_output(work, i), output, along, work.output_slots[i]});
    } else {
      rest.outputs.push_back(output);
      result.rest.output_slots.push_back(work.output_slots[i]);
    }
  }
  measure_steps(sweep);
  return result;
}

}  // namespace

bool Sweep::carries_state(NodeId id) const { return graph[id].op->carries_along(flows[id].axis); }

bool Sweep::carries_state() const {
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    if (carries_state(id)) return true;
  }
  return false;
}

Split split(const Workload& work, int slot, int axis, const CanRead& can_read, std::int64_t hold_bytes) {
  // Inputs that share an open length advance together.
  const auto open_length = [&](int each) {
    const Node& input = work.graph[work.graph.inputs[each]];
    return axis < input.rank() && input.shape[axis].symbols() == only(pipe_symbol);
  };
  std::vector<int> slots{slot};
  for (int other = 0; open_length(slot) && other < std::ssize(work.graph.inputs); ++other) {
    if (other != slot && open_length(other)) slots.push_back(other);
  }
  return split_together(work, slots, axis, can_read, hold_bytes);
}

Split split_events(const Workload& work, const std::vector<int>& slots) {
  return split_together(
      work, slots, 0, [](int, int) { return false; }, 0);
}

Sweep all_at_once(const Workload& work) {
  const Graph& graph = work.graph;
  Sweep sweep{graph, work.junctions.empty() ? graph : bind_length(graph, 0), std::vector<Flow>(graph.nodes.size())};
  const std::vector<bool> waits = find_waiting(work);
  for (std::size_t i = 0; i < work.output_slots.size(); ++i) {
    const NodeId output = graph.outputs[i];
    if (!waits[output]) sweep.products.push_back({kind_of_output(work, i), output, -1, work.output_slots[i]});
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

}  // namespace wavefuse::core
