#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "plan/kernel.hpp"
#include "plan/target.hpp"

namespace wavefuse::core {

// Where a stored node lies.
struct Storage {
  BufferId buffer;
  Sizes strides;

  Index offset_of(const Indices& at) const;
};

// A kernel that is being grown backwards from the value that it stores.
//
// It starts as a map whose every loop is a batch loop. Taking in a transform or a reduction moves on chip each loop
// that the newcomer's rows span, and the rest stay independent. Where each result reads a few neighbouring rows, as in
// overlap-add, a stretch of the results goes on chip together, and the rows at its ends are computed twice.
class Draft {
 public:
  // Nothing for a node that is not in memory.
  using Memory = std::function<std::optional<Storage>(NodeId)>;

  // With `accumulate`, the root is a reduction over one axis, done by running whole rows one after another.
  Draft(const Graph& graph, NodeId root, bool accumulate = false);

  // Makes `node` a phase. Returns why not, in which case the draft is unchanged, or else "".
  std::string take_in(NodeId node, const Memory& memory, const Target& target);
  bool is_plain_map() const { return members_.empty() && !serial_; }
  bool is_last_taken(NodeId node) const { return !members_.empty() && members_.front().node == node; }
  void drop_last_taken() { members_.erase(members_.begin()); }

  Kernel finish(const Memory& memory, const Storage& destination, std::set<StageId>& stages) const;

 private:
  struct Member {
    NodeId node;
    Indices at;                   // of its argument
    Variables axes;               // on chip
    std::vector<int> from;        // for each of those, the node's axis, or -1 for a loop that all phases share
    Variables over;               // a reduction's own loops
    std::map<int, Index> starts;  // along the node's axes of which it holds only a stretch
  };
  using Accesses = std::map<NodeId, std::vector<Indices>>;

  Variable new_variable(std::int64_t extent) { return {next_variable_++, extent}; }
  // A trial treats the nodes before `first` as loads. They read no member, and most will end up in other kernels.
  Kernel lower(const Memory& memory, const Storage& destination, std::set<StageId>& stages, Accesses& pending,
               NodeId first) const;
  std::vector<Indices> accesses_of(NodeId node, const Memory& memory) const;
  bool split_a_loop(const std::vector<Indices>& accesses);
  void replace_loop(Variable whole, const Index& joined, const Variables& parts);
  bool slide_along_rows(const Node& node, const std::vector<Indices>& accesses, const TileBudget& budget);
  // Returns any objection, in which case the draft is of no more use.
  std::string add(NodeId node, const std::vector<Indices>& accesses, const Memory& memory, const Target& target);
  std::vector<bool> settle_batch(const Node& node, const std::vector<Indices>& accesses);
  void move_on_chip(Variable variable);
  void add_member(NodeId id, const std::vector<Indices>& accesses, const std::vector<bool>& outer);
  std::string objection(const Memory& memory, const Target& target) const;

  const Graph* graph_;
  NodeId root_;
  int next_variable_ = 0;
  Indices at_;  // of the root
  Variables batch_;
  Variables sink_axes_;
  std::vector<Guard> guards_;
  std::optional<Variable> serial_;
  bool slides_ = false;
  std::vector<Member> members_;  // in the order in which they run
};

}  // namespace wavefuse::core
