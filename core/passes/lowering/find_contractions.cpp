// A broadcast multiply and a sum is a matrix product, however it was written.
#include <numeric>

#include "ir/ops/contract.hpp"
#include "ir/ops/map.hpp"
#include "ir/ops/reduce.hpp"
#include "ir/ops/views/broadcast.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t longest_sum = 4096;   // that one accumulator keeps within the bound on error
constexpr std::int64_t shortest_share = 64;  // of a long sum, that is worth a block of its own

// The product's axes, by which factors vary along them.
struct Groups {
  Axes batch, rows, columns, terms;
};

Sizes sizes_at_rank(const Node& node, int rank) {
  Sizes sizes = sizes_of(node.shape);
  sizes.insert(sizes.begin(), rank - sizes.size(), 1);
  return sizes;
}

std::optional<Groups> group_axes(const Sizes& a, const Sizes& b, const Axes& summed) {
  Groups groups;
  const Axes* innermost = nullptr;
  for (int axis = 0; axis < std::ssize(a); axis++) {
    const bool both = a[axis] > 1 && b[axis] > 1;
    if (a[axis] == 1 && b[axis] == 1) continue;
    if (contains(summed, axis) && !both) return std::nullopt;
    Axes& group = contains(summed, axis) ? groups.terms
                  : both                 ? groups.batch
                  : a[axis] > 1          ? groups.rows
                                         : groups.columns;
    group.push_back(axis);
    innermost = &group;
  }
  // Neighbours in memory would belong to different products, and a plain reduction reads those together.
  if (innermost == &groups.batch || groups.rows.empty() || groups.columns.empty() || groups.terms.empty())
    return std::nullopt;
  return groups;
}

class Contraction {
 public:
  Contraction(Builder& builder, const Target& target) : builder_(builder), target_(target) {}

  std::optional<NodeId> replace(const Node& sum) {
    const Node product = without_broadcasts(builder_[sum.args[0]]);
    const Sizes sizes = sizes_of(product.shape);
    const Sizes a_sizes = sizes_at_rank(builder_[product.args[0]], product.rank());
    const Sizes b_sizes = sizes_at_rank(builder_[product.args[1]], product.rank());
    const std::optional<Groups> groups = group_axes(a_sizes, b_sizes, sum.as<op::Reduce>()->axes);
    if (!groups) return std::nullopt;
    NodeId a = as_matrices(product.args[0], a_sizes, {groups->batch, groups->rows, groups->terms});
    NodeId b = as_matrices(product.args[1], b_sizes, {groups->batch, groups->columns, groups->terms});
    const Node whole = builder_.inferred({op::Contract{}, {a, b}});
    if (target_.support({builder_.graph(), whole}) == StepSupport::none) return std::nullopt;

    // A long sum is shared out, so that it is accurate and there are blocks enough.
    const std::int64_t terms = length_of(builder_[a], 2);
    const std::int64_t wanted =
        target_.products_at_once != nullptr ? target_.products_at_once({builder_.graph(), whole}, target_) : 1;
    const std::int64_t shares = std::max(ceil_div(terms, longest_sum), std::min(wanted, terms / shortest_share));
    NodeId x = 0;
    if (shares == 1) {
      x = builder_.add(whole);
    } else {
      a = in_shares(a, shares);
      x = builder_.reduce(builder_.apply(op::Contract{}, {a, in_shares(b, shares)}), ReduceOp::sum, {1});
    }

    Axes order = groups->batch;
    for (const Axes& group : {groups->rows, groups->columns}) order.insert(order.end(), group.begin(), group.end());
    Shape shape;
    for (const int axis : order) shape.emplace_back(sizes[axis]);
    Axes back(order.size());
    std::iota(back.begin(), back.end(), 0);
    std::ranges::sort(back, {}, [&](int position) { return order[position]; });
    return builder_.reshape(builder_.transpose(builder_.reshape(x, shape), back), sum.shape);
  }

 private:
  // A gradient spells out the repeats that the product would make by itself.
  Node without_broadcasts(Node product) const {
    for (const int i : {0, 1}) {
      const Node& factor = builder_[product.args[i]];
      if (factor.as<op::Broadcast>() == nullptr) continue;
      Sizes reach = sizes_at_rank(builder_[factor.args[0]], product.rank());
      std::ranges::transform(reach, sizes_at_rank(builder_[product.args[1 - i]], product.rank()), reach.begin(),
                             std::ranges::max);
      if (reach == sizes_of(product.shape)) product.args[i] = factor.args[0];
    }
    return product;
  }

  // Gives it one axis for each group.
  NodeId as_matrices(NodeId x, const Sizes& sizes, const std::vector<Axes>& groups) {
    Axes order;
    Shape shape;
    for (const Axes& group : groups) {
      order.insert(order.end(), group.begin(), group.end());
      shape.emplace_back(std::accumulate(group.begin(), group.end(), std::int64_t{1},
                                         [&](std::int64_t count, int axis) { return count * sizes[axis]; }));
    }
    for (int axis = 0; axis < std::ssize(sizes); axis++) {
      if (!contains(order, axis)) order.push_back(axis);
    }
    return builder_.reshape(builder_.transpose(builder_.reshape(x, shape_of(sizes)), order), shape);
  }

  // From (batch, rows, terms) to (batch, shares, rows, terms of a share).
  NodeId in_shares(NodeId x, std::int64_t shares) {
    const Sizes sizes = sizes_of(builder_[x].shape);
    const std::int64_t each = ceil_div(ceil_div(sizes[2], shares), 32) * 32;
    shares = ceil_div(sizes[2], each);
    x = builder_.reshape(builder_.pad(x, 2, 0, shares * each - sizes[2]), {sizes[0], sizes[1], shares, each});
    return builder_.transpose(x, {0, 2, 1, 3});
  }

  Builder& builder_;
  const Target& target_;
};

}  // namespace

Graph find_contractions(const Graph& graph, const Target& target) {
  const auto sums_products = [&](const Node& node) {
    const auto* reduce = node.as<op::Reduce>();
    const auto* map = reduce != nullptr && reduce->op == ReduceOp::sum ? graph[node.args[0]].as<op::Map>() : nullptr;
    return map != nullptr && map->op == ScalarOp::multiply && count_of(graph[node.args[0]]) >= target.least_contraction;
  };
  if (std::ranges::none_of(graph.nodes, sums_products)) return graph;
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    const auto replaced = sums_products(graph[id]) ? Contraction(builder, target).replace(node) : std::nullopt;
    return replaced ? *replaced : builder.add(std::move(node));
  });
}

}  // namespace wavefuse::core
