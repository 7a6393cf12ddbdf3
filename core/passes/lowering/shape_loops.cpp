#include "ir/ops/views/reshape.hpp"
#include "ir/regions/loop.hpp"
#include "passes/passes.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t most_nodes_written_out = 1024;
constexpr std::int64_t most_rounds_at_once = 8;
constexpr std::int64_t most_rounds_in_kernel = 1 << 16;

// Whether a round's last kernel can merge with the next round's first, and compute nothing twice. A filter's reach,
// say, would grow with each round.
bool fuses_across_rounds(const Graph& body) {
  return std::ranges::all_of(body.nodes, [](const Node& node) {
    return node.args.empty() || node.role() == Role::map || is_phase(node) || node.as<op::Reshape>() != nullptr;
  });
}

class LoopShaper {
 public:
  LoopShaper(const Graph& graph, const Target& target, const PlanOptions& options, Builder& builder, const Node& node)
      : graph_(graph),
        target_(target),
        options_(options),
        builder_(builder),
        loop_(*node.as<op::Repeat>()),
        first_(node.args.begin(), node.args.begin() + loop_.carried) {
    // A convolution's taps are transformed once, and not in each round.
    const Region given{std::make_shared<const Graph>(lower_convolutions(*node.regions[0], target)),
                       {node.args.begin() + loop_.carried, node.args.end()}};
    region_ = region_of(builder, first_, [&](const auto& carried) { return write_out(builder, given, carried, 1); });
  }

  std::vector<NodeId> results() && {
    if (loop_.stop >= 0 && target_.own_memory) region_ = frozen_once_stopped();
    const bool is_plain = loop_.stop < 0 && loop_.carried == std::ssize(region_.body->outputs);
    if (!is_plain || !options_.fuse) return add_repeat(builder_, loop_, region_, first_);
    if (fits_in_kernel()) return in_kernel();
    if (!fuses_across_rounds(*region_.body)) return add_repeat(builder_, loop_, region_, first_);

    const std::int64_t rounds = most_nodes_written_out / std::ssize(region_.body->nodes);
    if (loop_.times <= rounds) return write_out(builder_, region_, first_, loop_.times);
    const std::int64_t group = std::clamp<std::int64_t>(rounds / 4, 1, most_rounds_at_once);
    const Region grouped =
        region_of(builder_, first_, [&](const auto& carried) { return write_out(builder_, region_, carried, group); });
    return write_out(builder_, region_, add_repeat(builder_, {loop_.times / group, loop_.carried}, grouped, first_),
                     loop_.times % group);
  }

 private:
  // Rounds after the last change nothing, so the host can queue them without waiting to hear whether they are needed.
  Region frozen_once_stopped() {
    return region_of(builder_, first_, [&](const std::vector<NodeId>& carried) {
      std::vector<NodeId> next = write_out(builder_, region_, carried, 1);
      const NodeId stopped = builder_.map(WF_MAP_NOT_EQUAL, {carried[loop_.stop], builder_.scalar(0.0)});
      for (std::size_t i = 0; i < next.size(); i++) {
        const DType dtype = builder_[next[i]].dtype;
        const NodeId test = builder_.cast(stopped, real_type(dtype));
        next[i] = builder_.cast(builder_.map(WF_MAP_WHERE, {test, carried[i], next[i]}), dtype);
      }
      return next;
    });
  }

  bool fits_in_kernel() const {
    const Graph& body = *region_.body;
    if (loop_.carried != 1 || count_of(builder_[first_[0]]) == 0 ||
        std::ranges::any_of(body.nodes, [](const Node& node) { return !node.regions.empty(); }))
      return false;
    Plan plan = plan_body(graph_, body, target_, options_);
    return repeat_in_kernel(plan, 1);
  }

  std::vector<NodeId> in_kernel() {
    const std::int64_t rounds =
        std::clamp<std::int64_t>(target_.loop_points / count_of(builder_[first_[0]]), 1, most_rounds_in_kernel);
    std::vector<NodeId> values = first_;
    if (loop_.times >= rounds) {
      values = add_repeat(builder_, {.times = loop_.times / rounds, .carried = 1, .rounds_in_kernel = rounds}, region_,
                          values);
    }
    const std::int64_t rest = loop_.times % rounds;
    return rest == 0 ? values
                     : add_repeat(builder_, {.times = 1, .carried = 1, .rounds_in_kernel = rest}, region_, values);
  }

  const Graph& graph_;
  const Target& target_;
  const PlanOptions& options_;
  Builder& builder_;
  op::Repeat loop_;
  std::vector<NodeId> first_;
  Region region_;
};

}  // namespace

Graph shape_loops(const Graph& graph, const Target& target, const PlanOptions& options) {
  if (!has<op::Repeat>(graph)) return graph;
  return replace_operations(
      graph, [](const Node& node) { return node.as<op::Repeat>() != nullptr; },
      [&](Builder& builder, const Node& node) { return LoopShaper(graph, target, options, builder, node).results(); });
}

}  // namespace wavefuse::core
