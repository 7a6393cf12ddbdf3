// The one way to cut a graph: for a tile that fits the cache, a chunk of a stream or a GPU's share.
// Needs go backwards from the ranges that are wanted, and then each node is made again for the range that is needed.
#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "ir/rules.hpp"

namespace wavefuse::core {

inline constexpr int whole_array = -1;

// What is needed of one node, by axis.
using Need = std::map<int, Range>;
// As links_along, less whatever cuts the caller rules out. An input that is read in pieces has an empty list.
using LinksOf = std::function<std::optional<Links>(NodeId, int axis)>;

void add_need(std::vector<Need>& needs, const Graph& graph, NodeId id, int axis, Range range);
// Adds what a node's needs ask of its arguments. One that can't be cut as asked is needed whole.
void pass_on_needs(std::vector<Need>& needs, const Graph& graph, NodeId id, const LinksOf& links_of);

// Where a cut lies is data, so like cuts have the same graph.
struct Cut {
  struct Input {
    enum class Kind : std::uint8_t {
      piece,    // `range` along `axis` of the original's input `id`
      whole,    // all of that input
      offsets,  // the cut's `offsets`
      share,    // a piece that is already on the device, as part of a spread transform
      state     // that of the node `id`: zeros before the first cut, and then as the last one left it
    };
    Kind kind;
    int id = 0;
    int axis = 0;
    Range range;
  };

  Graph graph;
  std::vector<Input> inputs;  // by the graph's slots
  std::vector<double> offsets;
  // Where each custom operation's piece starts, and the place from which this graph's nodes read that.
  std::vector<std::int64_t> custom_offsets;
  std::vector<std::shared_ptr<std::int64_t>> custom_offset_places;
  // Cuts of one graph that have the same signature have the same graph.
  std::vector<std::int64_t> signature;
};

// Makes every needed range when it is constructed. The caller then adds the outputs.
class Cutter final : Placement {
 public:
  // `checkpoints` says where each node that carries state is to leave it. All must outlive this.
  Cutter(const Graph& graph, const std::vector<Need>& needs, const LinksOf& links_of,
         const std::map<NodeId, std::int64_t>& checkpoints, Cut& cut);

  // Part of what was made of a node.
  NodeId window(NodeId id, int axis, Range range);
  // Each result of a node for a range of its arguments' axis: see Rules::merge.
  std::vector<NodeId> partial_results(NodeId id, int axis, Range range);
  void output(NodeId value);

 private:
  void sign(std::initializer_list<std::int64_t> numbers);
  NodeId add_input(Cut::Input input, Node node);
  NodeId make_whole(NodeId id);
  Made make_piece(NodeId id, int axis, Range range);

  NodeId positions(Range range) override;
  std::shared_ptr<const std::int64_t> offset(std::int64_t index) override;
  NodeId crop(NodeId x, int axis, std::int64_t start, std::int64_t count) override;
  NodeId state(NodeId first) override;
  std::int64_t checkpoint() override;

  const Graph& graph_;
  const LinksOf& links_of_;
  const std::map<NodeId, std::int64_t>& checkpoints_;
  Cut& cut_;
  Builder builder_;
  std::map<std::pair<NodeId, int>, Made> made_;
  std::map<std::tuple<NodeId, int, std::int64_t, std::int64_t>, NodeId> windows_;
  NodeId offsets_ = -1;
  NodeId current_ = -1;  // the node that is being cut, and where its piece starts
  std::int64_t current_begin_ = 0;
};

}  // namespace wavefuse::core
