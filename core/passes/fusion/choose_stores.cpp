#include <algorithm>

#include "ir/ops/materialize.hpp"
#include "ir/ops/twiddle.hpp"
#include "ir/ops/views/reshape.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

// In rough machine instructions for each element.
constexpr int worth_a_pass = 96;
constexpr std::size_t longest_program = 256;
constexpr std::int64_t largest_twiddle_table = 16384;

// What evaluating a node in line takes. A node that is reached through two different views is evaluated twice.
struct Cone {
  std::map<std::uint64_t, int> weights;
  bool large_twiddles = false;

  int weight() const {
    int total = 0;
    for (const auto& entry : weights) total += entry.second;
    return total;
  }
};

class Chooser {
 public:
  Chooser(const Graph& graph, const Target& target)
      : graph_(graph),
        target_(target),
        users_(find_users(graph)),
        constant_(find_constants(graph)),
        common_(find_common(graph)),
        stored_(graph.nodes.size()),
        cones_(graph.nodes.size()) {}

  std::vector<std::string> choose() && {
    for (NodeId id = 0; id < std::ssize(graph_.nodes); id++) {
      const Node& node = graph_[id];
      if (const auto* written = node.as<op::Materialize>()) stored_[id] = written->reason;
      if (is_opaque(node)) stored_[id] = "it works on whole buffers";
      if (is_fused_step(graph_, node, target_))
        std::ranges::for_each(node.args, [&](NodeId arg) { consider_operand(node, arg); });
      if (is_phase(node) && is_small_constant(id)) stored_[id] = table_reason;
      if (!stored_[id].empty() || is_phase(node)) continue;
      for (const NodeId arg : node.args) consider_reuse(id, arg);
      cones_[id] = cone_of(id);
      if (cones_[id].weights.size() > longest_program) store(id, "the formula has grown too long for one kernel");
      for (const NodeId arg : node.args) {
        if (!users_[arg].empty() && users_[arg].back() == id) cones_[arg] = {};
      }
    }
    return std::move(stored_);
  }

 private:
  static constexpr auto table_reason = "it is the same on every run";

  bool is_small_constant(NodeId id) const { return constant_[id] && bytes_of(graph_[id]) <= table_limit_bytes; }

  void store(NodeId id, const std::string& reason) {
    stored_[id] = reason;
    cones_[id] = {};
  }

  // Every block of a step reads the same taps or weights, so it uses them about once for each tile of its result.
  void consider_operand(const Node& step, NodeId arg) {
    constexpr std::int64_t tile = 4096;
    const bool is_shared = constant_[arg] || 4 * count_of(graph_[arg]) <= count_of(step);
    consider_uses(arg, is_shared ? 1 + ceil_div(count_of(step), tile) : 1);
  }

  void consider_reuse(NodeId id, NodeId arg) {
    const Node& user = graph_[id];
    if (user.role() == Role::join) return;
    // A tile may have one row, but the other tiles use the value too.
    const std::int64_t tiles = common_[arg] && !common_[id] ? Tiles::fewest : 0;
    consider_uses(arg, std::max(count_of(user) / std::max<std::int64_t>(count_of(graph_[arg]), 1), tiles));
  }

  void consider_uses(NodeId arg, std::int64_t uses) {
    if (!stored_[arg].empty()) return;
    const Cone& cone = cones_[arg];
    if (uses < 2 || cone.weight() == 0) return;
    if (is_small_constant(arg) && !cone.large_twiddles) {
      store(arg, table_reason);
    } else if (!constant_[arg] && cone.weight() >= costly && cone.weight() * (uses - 1) > worth_a_pass) {
      store(arg, "its result is used many times, and costs too much to compute each time");
    }
  }

  Cone cone_of(NodeId id) const {
    const Node& node = graph_[id];
    const bool moves = is_view(node) && node.shape != graph_[node.args[0]].shape;
    const bool reorders = moves || (is_view(node) && node.as<op::Reshape>() == nullptr);
    const auto own = static_cast<std::uint64_t>(id);
    Cone cone;
    // A large table of these would take more of the cache's bandwidth than the arithmetic that it saves.
    cone.large_twiddles =
        node.as<op::Twiddle>() != nullptr && node.shape[0] != 2 && count_of(node) > largest_twiddle_table;
    for (const NodeId arg : node.args) {
      cone.large_twiddles = cone.large_twiddles || cones_[arg].large_twiddles;
      for (const auto& [key, weight] : cones_[arg].weights) {
        cone.weights[reorders ? (key + 1) * 0x9e3779b97f4a7c15U ^ own << 32 : key] = weight;
      }
    }
    if (node.op->cost() > 0 || node.role() == Role::join) cone.weights[own] = node.op->cost();
    return cone;
  }

  const Graph& graph_;
  const Target& target_;
  std::vector<std::vector<NodeId>> users_;
  std::vector<bool> constant_;
  std::vector<bool> common_;
  std::vector<std::string> stored_;
  std::vector<Cone> cones_;
};

}  // namespace

std::vector<std::string> choose_stores(const Graph& graph, const Target& target) {
  return Chooser(graph, target).choose();
}

}  // namespace wavefuse::core
