// Keeps a long spectrum in an order that suits the middle pass, from its transform through the maps to the inverse.
#include <set>

#include "ir/ops/fft.hpp"
#include "ir/ops/map.hpp"
#include "ir/ops/views/reshape.hpp"
#include "passes/lowering/folding.hpp"
#include "passes/passes.hpp"

namespace wavefuse::core {
namespace {

// A transform along the last axis alone, or none.
const op::Fft* transform_of_rows(const Node& node) {
  const auto* fft = node.as<op::Fft>();
  return fft != nullptr && fft->axes == Axes{node.rank() - 1} ? fft : nullptr;
}

bool is_undone_by(const Graph& graph, const Node& node, const Node& inverse) {
  const op::Fft* fft = transform_of_rows(node);
  return fft != nullptr && !is_inverse(fft->kind) && is_real(fft->kind) == is_real(inverse.as<op::Fft>()->kind) &&
         graph[node.args[0]].shape.back() == inverse.shape.back();
}

// The forward transforms and the maps after them that nothing but this inverse needs. None if there is no such
// transform.
std::set<NodeId> spectra_before(const Graph& graph, const std::vector<std::vector<NodeId>>& users, NodeId inverse) {
  std::set<NodeId> own{inverse};
  std::set<NodeId> candidates{graph[inverse].args[0]};
  while (!candidates.empty()) {
    const NodeId id = candidates.extract(*candidates.rbegin()).value();
    const Node& node = graph[id];
    const bool is_map =
        node.as<op::Map>() != nullptr || (node.as<op::Reshape>() != nullptr && node.shape == graph[node.args[0]].shape);
    const auto is_own = [&](NodeId user) { return own.contains(user) && (user == inverse || !is_phase(graph[user])); };
    const bool leaves = contains(graph.outputs, id) || std::ranges::count(graph.carries, id, &Carry::next) > 0;
    if (leaves || !std::ranges::all_of(users[id], is_own)) continue;
    if (is_map) candidates.insert(node.args.begin(), node.args.end());
    if (is_map || is_undone_by(graph, node, graph[inverse])) own.insert(id);
  }
  std::set<NodeId> spectra;
  for (const NodeId id : own) {
    const auto is_spectrum = [&](NodeId arg) { return spectra.contains(arg); };
    if (id != inverse && (is_phase(graph[id]) || std::ranges::any_of(graph[id].args, is_spectrum))) spectra.insert(id);
  }
  return spectra;
}

// Whether the data is large, and each other value that the maps read is used often enough to be worth a copy.
bool gains_from_copies(const Graph& graph, const std::set<NodeId>& spectra, NodeId inverse, const Target& target) {
  constexpr std::int64_t many = 8;
  const std::vector<bool> constant = find_constants(graph);
  const std::vector<bool> common = find_common(graph);
  const auto is_cheap = [&](NodeId id) {
    const Node& node = graph[id];
    return spectra.contains(id) || many * count_of(node) <= count_of(graph[inverse]) ||
           ((constant[id] || common[id]) && bytes_of(node) <= table_limit_bytes);
  };
  return (contains(common, true) || bytes_of(graph[inverse]) >= target.cache_bytes) &&
         std::ranges::all_of(
             spectra, [&](NodeId id) { return is_phase(graph[id]) || std::ranges::all_of(graph[id].args, is_cheap); });
}

struct Filter {
  bool real;
  std::int64_t length, columns;
  NodeId inverse;
};

}  // namespace

Graph fold_filters(const Graph& graph, const Target& target, Transforms choice) {
  if (choice == Transforms::library || !target.transforms.largest_radix || !has<op::Fft>(graph)) return graph;
  const std::vector<std::vector<NodeId>> users = find_users(graph);
  std::map<NodeId, Filter> folded;
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    const op::Fft* fft = transform_of_rows(graph[id]);
    if (fft == nullptr || !is_inverse(fft->kind)) continue;
    const bool real = is_real(fft->kind);
    const std::int64_t length = graph[id].shape.back().value();
    const std::int64_t element = size_of(complex_type(graph[id].dtype));
    const std::int64_t columns = (real ? real_columns : complex_columns)(length, element, target);
    if (columns == 0) continue;
    const std::set<NodeId> spectra = spectra_before(graph, users, id);
    if (!real && !gains_from_copies(graph, spectra, id, target)) continue;
    for (const NodeId spectrum : spectra) folded[id] = folded[spectrum] = {real, length, columns, id};
  }
  if (folded.empty()) return graph;
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    const auto found = folded.find(id);
    if (found == folded.end()) return builder.add(std::move(node));
    const auto& [real, length, columns, inverse] = found->second;
    const std::unique_ptr<Folding> folding = (real ? real_folding : complex_folding)(builder, length, columns);
    if (is_phase(node)) {
      const NodeId x = builder.cast(node.args[0], builder[node.args[0]].dtype);
      return id == inverse ? folding->inverse(x) : folding->forward(x);
    }
    if (is_view(node)) return node.args[0];
    for (std::size_t i = 0; i < node.args.size(); i++) {
      const auto source = folded.find(graph[id].args[i]);
      if (source == folded.end() || source->second.inverse != inverse) node.args[i] = folding->fold(node.args[i]);
    }
    return builder.apply(node.op, node.args, node.dtype);
  });
}

}  // namespace wavefuse::core
