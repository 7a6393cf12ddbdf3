// One sweep from the outputs to the inputs. By the time it reaches a node, all of that node's users have a kernel.
#include <algorithm>

#include "ir/ops/fft.hpp"
#include "ir/ops/reduce.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

class Fuser {
 public:
  Fuser(const Graph& graph, const Target& target)
      : graph_(graph),
        target_(target),
        users_(find_users(graph)),
        common_(find_common(graph)),
        readers_(graph.nodes.size()),
        kernel_of_(graph.nodes.size(), -1),
        fusion_{choose_stores(graph, target), {}} {
    const std::vector<bool> constant = find_constants(graph);
    for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
      const Node& node = graph[id];
      const auto any = [&](const std::vector<bool>& flags) {
        return std::any_of(node.args.begin(), node.args.end(), [&](NodeId arg) { return flags[arg]; });
      };
      follows_phase_.push_back(!is_stored(id) && (is_phase(node) || any(follows_phase_)));
      is_free_.push_back(constant[id] && !follows_phase_[id]);
    }
    for (const NodeId id : graph.outputs) readers_[id].insert(id);
    for (const Carry& carry : graph.carries) readers_[carry.next].insert(carry.next);
  }

  Fusion run() && {
    for (auto id = static_cast<NodeId>(graph_.nodes.size()); id-- > 0;) {
      if (readers_[id].empty()) {
        fusion_.stored[id].clear();
        continue;
      }
      place(id);
      for (const NodeId arg : graph_[id].args) {
        if (kernel_of_[id] >= 0) {
          readers_[arg].insert(id);
        } else {
          readers_[arg].insert(readers_[id].begin(), readers_[id].end());
        }
      }
    }
    return std::move(fusion_);
  }

 private:
  bool is_stored(NodeId id) const { return !fusion_.stored[id].empty(); }

  Draft::Memory memory() const {
    return [this](NodeId id) -> std::optional<Storage> {
      const Node& node = graph_[id];
      if (!is_stored(id) && node.role() != Role::memory) return std::nullopt;
      return Storage{id, dense_strides(sizes_of(node.shape))};
    };
  }

  void place(NodeId id) {
    const Node& node = graph_[id];
    if (is_fused_step(graph_, node, target_)) return start_step(id);
    if (is_stored(id)) return start_kernel(id, fusion_.stored[id]);
    std::set<NodeId> kernels;
    for (const NodeId reader : readers_[id]) kernels.insert(kernel_of_[reader]);
    if (kernels.size() > 1) {
      const bool computes = is_phase(node) || (node.role() == Role::map && follows_phase_[id] && !grows(id));
      if (computes) store_after(id, shared_reason);
      return;
    }
    if (!is_phase(node)) return;
    const NodeId kernel = *kernels.begin();
    if (common_[id] && !common_[kernel]) return store_after(id, "every tile needs it");
    if (fusion_.tails.contains(kernel))
      return store_after(
          id, "a " + std::string(graph_[fusion_.tails.at(kernel).step].op->title()) + " reads its result from memory");
    const std::string objection = fusion_.drafts.at(kernel).take_in(id, memory(), target_);
    if (objection.empty()) {
      kernel_of_[id] = kernel;
    } else if (!accumulate(id, kernel)) {
      store_after(id, objection);
    }
  }

  // Whether a map is larger than what it is made of, as when a row's mean is subtracted from the row.
  bool grows(NodeId id) const {
    const auto smaller = [&](NodeId arg) {
      return !follows_phase_[arg] || count_of(graph_[arg]) < count_of(graph_[id]);
    };
    return std::all_of(graph_[id].args.begin(), graph_[id].args.end(), smaller);
  }

  void start_kernel(NodeId id, const std::string& reason) {
    fusion_.stored[id] = reason;
    kernel_of_[id] = id;
    if (is_opaque(graph_[id])) return;
    Draft& draft = fusion_.drafts.emplace(id, Draft(graph_, id)).first->second;
    if (is_phase(graph_[id])) draft.take_in(id, memory(), target_);
  }

  // If a plain map is all that reads its result, it does that map's work and stores nothing else.
  void start_step(NodeId id) {
    std::optional<StepTail> tail = find_tail(graph_, users_, id, [&](NodeId later) { return is_stored(later); });
    const auto draft = tail ? fusion_.drafts.find(tail->end) : fusion_.drafts.end();
    if (draft != fusion_.drafts.end() && draft->second.is_plain_map() && common_[id] == common_[tail->end]) {
      fusion_.drafts.erase(draft);
      fusion_.stored[id].clear();
    } else {
      tail = bare_tail(graph_, id);
    }
    kernel_of_[id] = tail->end;
    fusion_.tails.emplace(tail->end, std::move(*tail));
  }

  // A transform whose rows are only summed can run them one after another, and keep the sum in registers.
  bool accumulate(NodeId id, NodeId kernel) {
    const NodeId reader = *readers_[id].begin();
    Draft& old = fusion_.drafts.at(kernel);
    if (graph_[id].as<op::Fft>() == nullptr || readers_[id].size() != 1 || graph_[reader].as<op::Reduce>() == nullptr ||
        !old.is_last_taken(reader)) {
      return false;
    }
    Draft draft(graph_, reader, true);
    if (!draft.take_in(id, memory(), target_).empty()) return false;
    old.drop_last_taken();
    fusion_.drafts.insert_or_assign(reader, std::move(draft));
    if (!is_stored(reader)) fusion_.stored[reader] = "its rows are summed over many blocks";
    kernel_of_[reader] = kernel_of_[id] = reader;
    return true;
  }

  // Ever better values to store, of those that everything after `id` is made from: a smaller one such as its power or a
  // crop, and last one that is read many times over, as a filter's spectrum is.
  std::vector<NodeId> better_successors(NodeId id) const {
    constexpr std::int64_t many = 8;
    std::vector<NodeId> found{id};
    NodeId last_map = id;
    std::set<NodeId> made{id};
    std::set<NodeId> frontier(users_[id].begin(), users_[id].end());
    while (!frontier.empty()) {
      const NodeId next = frontier.extract(frontier.begin()).value();
      const auto at_hand = [&](NodeId arg) { return made.contains(arg) || is_free_[arg]; };
      if (kernel_of_[next] >= 0 || !std::all_of(graph_[next].args.begin(), graph_[next].args.end(), at_hand)) {
        if (last_map > found.back() && count_of(graph_[next]) >= many * count_of(graph_[last_map]))
          found.push_back(last_map);
        break;
      }
      const bool is_compact = bytes_of(graph_[next]) < 2 * bytes_of(graph_[id]);
      if (frontier.empty() && graph_[next].role() == Role::map && is_compact) last_map = next;
      if (frontier.empty() && bytes_of(graph_[next]) < bytes_of(graph_[found.back()])) found.push_back(next);
      made.insert(next);
      frontier.insert(users_[next].begin(), users_[next].end());
    }
    return found;
  }

  void store_after(NodeId id, const std::string& reason) {
    for (auto left = is_phase(graph_[id]) ? better_successors(id) : std::vector{id}; left.size() > 1; left.pop_back()) {
      const NodeId later = left.back();
      Draft draft(graph_, later);
      if (draft.take_in(id, memory(), target_).empty()) {
        fusion_.drafts.emplace(later, std::move(draft));
        fusion_.stored[later] = reason;
        kernel_of_[later] = kernel_of_[id] = later;
        return;
      }
    }
    start_kernel(id, reason);
  }

  const Graph& graph_;
  const Target& target_;
  std::vector<std::vector<NodeId>> users_;
  std::vector<bool> common_;
  std::vector<std::set<NodeId>> readers_;  // the stored nodes and phases whose programs evaluate each node
  std::vector<NodeId> kernel_of_;          // for each of those, its kernel's root
  std::vector<bool> follows_phase_;        // computing it in line means computing a phase
  std::vector<bool> is_free_;              // any kernel can compute it
  Fusion fusion_;
};

}  // namespace

Fusion fuse(const Graph& graph, const Target& target) { return Fuser(graph, target).run(); }

}  // namespace wavefuse::core
