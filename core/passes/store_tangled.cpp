// Views cost nothing but index arithmetic, yet that can double with each one. This follows the indices back from each
// stored value, as fusion will, so that views which undo each other are never stored.
#include "ir/rules.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

constexpr int most_atoms = 48;       // about as many divisions as a pass over memory costs
constexpr int longest_chain = 512;   // of views, since fusion recurses through it; choose_stores limits the maps
constexpr std::size_t followed = 2;  // of the ways in which one node is read, the worst

struct Lookup {
  Indices at;
  int atoms = 0;
  int depth = 0;
};

class Follower final : Elements {
 public:
  explicit Follower(const Graph& graph) : graph_(graph), lookups_(graph.nodes.size()) {}

  std::vector<bool> find_tangled() && {
    std::vector<bool> tangled(graph_.nodes.size());
    for (id_ = static_cast<NodeId>(graph_.nodes.size()); id_-- > 0;) {
      const Node& node = graph_[id_];
      std::vector<Lookup> lookups = std::move(lookups_[id_]);
      if (node.args.empty() || count_of(node) == 0) continue;
      if (is_opaque(node)) {
        for (const NodeId arg : node.args) lookups_[arg].push_back(every_element(graph_[arg]));
        continue;
      }
      const auto is_tangled = [](const Lookup& each) { return each.atoms > most_atoms || each.depth > longest_chain; };
      tangled[id_] = is_view(node) && std::ranges::any_of(lookups, is_tangled);
      if (tangled[id_] || node.role() == Role::store) lookups = {every_element(node)};
      for (Lookup& lookup : lookups) follow(node, std::move(lookup));
    }
    return tangled;
  }

 private:
  Index new_loop(std::int64_t extent) { return Variable{loops_++, extent}; }

  Lookup every_element(const Node& node) {
    Lookup lookup;
    for (const std::int64_t size : sizes_of(node.shape)) lookup.at.push_back(new_loop(size));
    return lookup;
  }

  void follow(const Node& node, Lookup lookup) {
    depth_ = is_phase(node) ? 0 : lookup.depth + (is_view(node) ? 1 : 0);
    if (!is_phase(node)) {
      node.op->element(*this, {graph_, node}, lookup.at);
      return;
    }
    for (const int axis : node.op->phase_axes()) lookup.at[axis] = new_loop(length_of(graph_[node.args[0]], axis));
    argument(0, lookup.at);
  }

  ValueId argument(std::size_t position, const Indices& at) override {
    std::vector<Lookup>& lookups = lookups_[graph_[id_].args[position]];
    const auto same = std::ranges::find(lookups, at, &Lookup::at);
    Lookup& lookup = same != lookups.end() ? *same : lookups.emplace_back(Lookup{at});
    lookup.atoms = 0;
    for (const Index& index : at) lookup.atoms += atom_count(index);
    lookup.depth = std::max(lookup.depth, depth_);
    std::ranges::sort(lookups, std::greater(), [](const Lookup& each) { return std::pair(each.atoms, each.depth); });
    if (lookups.size() > followed) lookups.pop_back();
    return 0;
  }
  ValueId literal(std::complex<double> /*value*/) override { return 0; }
  ValueId position(const Index& /*index*/) override { return 0; }
  ValueId twiddle(const Index& /*row*/, const Index& /*column*/, std::int64_t /*n*/) override { return 0; }
  ValueId apply(ScalarOp /*op*/, std::vector<ValueId> /*args*/) override { return 0; }
  ValueId select(const Index& /*index*/, std::int64_t /*count*/, ValueId /*inside*/, ValueId /*outside*/) override {
    return 0;
  }

  const Graph& graph_;
  std::vector<std::vector<Lookup>> lookups_;
  NodeId id_ = 0;
  int depth_ = 0;
  int loops_ = 0;
};

}  // namespace

Graph store_tangled(const Graph& graph) {
  const std::vector<bool> tangled = Follower(graph).find_tangled();
  if (!contains(tangled, true)) return graph;
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    const NodeId added = builder.add(std::move(node));
    return tangled[id] ? materialize(builder, added, "the views that follow it are too involved for one kernel")
                       : added;
  });
}

}  // namespace wavefuse::core
