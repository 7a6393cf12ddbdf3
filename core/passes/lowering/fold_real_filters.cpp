// Between a long real transform and its inverse, each bin needs its mirror image, which lies in another row of the last
// pass. So that pass takes the rows in pairs. It then fuses with the maps and the inverse's first pass, as it does for
// complex values.
//
// Of the M = rows * columns complex points, bin k is at row k % rows and column k / rows. One more row repeats the
// first from its second column on, and ends with bin M. Turning a pair of rows about then gives each bin's mirror
// image.
#include <bit>
#include <cmath>

#include "ir/ops/fft.hpp"
#include "ir/ops/map.hpp"
#include "ir/ops/views/reshape.hpp"
#include "passes/lowering/fft_recipes.hpp"
#include "passes/passes.hpp"

namespace wavefuse::core {
namespace {

// The length of a real transform along the last axis alone, or 0.
std::int64_t real_length_of(const Graph& graph, const Node& node, FftKind kind) {
  const auto* fft = node.as<op::Fft>();
  if (fft == nullptr || fft->kind != kind || fft->axes != Axes{node.rank() - 1}) return 0;
  return (kind == FftKind::real_forward ? graph[node.args[0]] : node).shape.back().value();
}

// For passes as equal as the fewest allow, or 0 if the transform needs only one, or can't be cut so.
std::int64_t columns_for(std::int64_t length, std::int64_t element, const Target& target) {
  constexpr std::int64_t fewest = 16;
  const TileBudget& budget = target.budget;
  const std::int64_t points = length / 2;
  if (length % 2 != 0 || points * element <= budget.most ||
      largest_prime_factor(points) > *target.transforms.largest_radix) {
    return 0;
  }
  const std::int64_t longest = budget.most / budget.segment;
  const double passes = std::ceil(std::log2(static_cast<double>(length)) / std::log2(static_cast<double>(longest)));
  const double equal = std::pow(static_cast<double>(points), 1 / std::max(passes, 2.0));
  // Rows of whole cache lines are worth passes that differ more. So is a power of two, in a pass of two transforms.
  const auto cost = [&](std::int64_t columns) {
    const double imbalance = std::abs(std::log2(static_cast<double>(columns) / equal));
    if (std::has_single_bit(static_cast<std::uint64_t>(columns))) return imbalance;
    return imbalance + (columns % fewest == 0 ? 0.5 : 1.5);
  };
  std::int64_t best = 0;
  for (std::int64_t columns = fewest; columns <= longest / 2; columns++) {
    if (points % columns == 0 && (best == 0 || cost(columns) < cost(best))) best = columns;
  }
  return best;
}

// The real transforms and the maps after them that nothing but this inverse needs. None if there is no such transform.
std::set<NodeId> spectra_before(const Graph& graph, const std::vector<std::vector<NodeId>>& users, NodeId inverse) {
  const std::int64_t length = graph[inverse].shape.back().value();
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
    if (is_map || real_length_of(graph, node, FftKind::real_forward) == length) own.insert(id);
  }
  std::set<NodeId> spectra;
  for (const NodeId id : own) {
    const auto is_spectrum = [&](NodeId arg) { return spectra.contains(arg); };
    if (id != inverse && (is_phase(graph[id]) || std::ranges::any_of(graph[id].args, is_spectrum))) spectra.insert(id);
  }
  return spectra;
}

// Builds values whose last axis, of bins, has become three: the pair, the row within it, and the column.
class Folding {
 public:
  Folding(Builder& builder, std::int64_t points, std::int64_t columns)
      : builder_(builder), points_(points), columns_(columns), rows_(points / columns), pairs_(rows_ / 2 + 1) {}

  NodeId fold(NodeId x) {
    if (builder_[x].rank() == 0) return x;
    if (builder_[x].shape.back() == 1) return reshaped(x, 1, {1, 1, 1});
    return in_pairs(swap_with_next(builder_, builder_.frame(x, last(x), rows_ + 1, rows_), last(x)));
  }

  NodeId forward(NodeId x) {
    x = builder_.fft(reshaped(as_complex_pairs(builder_, x, last(x)), 1, {rows_, columns_}), FftKind::forward,
                     {last(x)});
    x = materialize(builder_, times(x, twiddles(builder_, x, rows_, columns_, points_)), too_long(points_));
    const int axis = last(x) - 1;
    const NodeId ones = builder_.broadcast(builder_.cast(builder_.scalar(1.0), builder_[x].dtype), {rows_, columns_});
    const NodeId shift =
        builder_.concat({ones, reshaped(roots_of_unity(builder_, x, columns_, columns_), 1, {1, columns_})}, 0);
    x = times(in_pairs(twice_over(builder_, x, axis)), in_pairs(shift));
    return times(untangled(builder_.fft(x, FftKind::forward, {last(x)}), false), builder_.scalar(0.5));
  }

  NodeId inverse(NodeId x) {
    // The end bins' imaginary parts are ignored, as in NumPy.
    const NodeId ones =
        builder_.broadcast(builder_.cast(builder_.scalar(1.0), real_type(builder_[x].dtype)), {points_ - 1});
    x = builder_.map(WF_MAP_WHERE, {fold(builder_.pad(ones, 0, 1, 1)), x, builder_.map(WF_MAP_REAL, {x})});
    x = materialize(builder_, builder_.fft(untangled(x, true), FftKind::inverse, {last(x)}), too_long(points_));
    const int axis = last(x) - 2;
    const auto side = [&](int which) { return reshaped(builder_.slice(x, axis + 1, which, 1), 2, {columns_}); };
    x = builder_.concat({side(0), builder_.slice(side(1), axis, rows_ - pairs_, rows_ - pairs_, -1)}, axis);
    x = times(x, builder_.map(WF_MAP_CONJ, {twiddles(builder_, x, rows_, columns_, points_)}));
    return as_real_samples(builder_, reshaped(builder_.fft(x, FftKind::inverse, {axis}), 2, {points_}), axis);
  }

 private:
  int last(NodeId x) const { return builder_[x].rank() - 1; }
  NodeId times(NodeId a, NodeId b) { return builder_.map(WF_MAP_MULTIPLY, {a, b}); }

  // With these in the place of its last `count` axes.
  NodeId reshaped(NodeId x, int count, const Shape& axes) {
    Shape shape = builder_[x].shape;
    shape.insert(shape.erase(shape.end() - count, shape.end()), axes.begin(), axes.end());
    return builder_.reshape(x, shape);
  }

  // From rows and columns.
  NodeId in_pairs(NodeId x) {
    const int axis = last(x) - 1;
    x = reshaped(x, 1, {1, builder_[x].shape.back()});
    return builder_.concat({builder_.slice(x, axis, 0, pairs_), builder_.slice(x, axis, rows_, pairs_, -1)}, axis + 1);
  }

  // A bin's root is its row's times its column's, which take two small tables.
  NodeId untangled(NodeId x, bool inverse) {
    const NodeId turned = builder_.slice(builder_.slice(x, last(x), columns_ - 1, columns_, -1), last(x) - 1, 1, 2, -1);
    const NodeId mirror = builder_.map(WF_MAP_CONJ, {turned});
    const NodeId of_rows = in_pairs(reshaped(roots_of_unity(builder_, x, rows_ + 1, 2 * points_), 0, {1}));
    NodeId odd = builder_.map(WF_MAP_SUBTRACT, {x, mirror});
    for (const NodeId roots : {times(of_rows, builder_.scalar(std::complex<double>(0, -1))),
                               roots_of_unity(builder_, x, columns_, 2 * columns_)}) {
      odd = times(odd, inverse ? builder_.map(WF_MAP_CONJ, {roots}) : roots);
    }
    return builder_.map(WF_MAP_ADD, {builder_.map(WF_MAP_ADD, {x, mirror}), odd});
  }

  Builder& builder_;
  std::int64_t points_, columns_, rows_, pairs_;
};

}  // namespace

Graph fold_real_filters(const Graph& graph, const Target& target, Transforms choice) {
  if (choice == Transforms::library || !target.transforms.largest_radix || !has<op::Fft>(graph)) return graph;
  const std::vector<std::vector<NodeId>> users = find_users(graph);
  std::map<NodeId, std::pair<std::int64_t, std::int64_t>> folded;  // their points and columns
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    const std::int64_t length = real_length_of(graph, graph[id], FftKind::real_inverse);
    const std::int64_t columns = columns_for(length, size_of(complex_type(graph[id].dtype)), target);
    if (columns == 0) continue;
    for (const NodeId spectrum : spectra_before(graph, users, id))
      folded[id] = folded[spectrum] = {length / 2, columns};
  }
  if (folded.empty()) return graph;
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    const auto found = folded.find(id);
    if (found == folded.end()) return builder.add(std::move(node));
    Folding folding(builder, found->second.first, found->second.second);
    if (is_phase(node)) {
      const NodeId x = builder.cast(node.args[0], builder[node.args[0]].dtype);
      return is_complex(node.dtype) ? folding.forward(x) : folding.inverse(x);
    }
    if (is_view(node)) return node.args[0];
    for (std::size_t i = 0; i < node.args.size(); i++) {
      const NodeId old = graph[id].args[i];
      const bool is_spectrum = folded.contains(old) && real_length_of(graph, graph[old], FftKind::real_inverse) == 0;
      if (!is_spectrum) node.args[i] = folding.fold(node.args[i]);
    }
    return builder.apply(node.op, node.args, node.dtype);
  });
}

}  // namespace wavefuse::core
