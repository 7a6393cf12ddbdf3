#include "split/chunk.hpp"

#include <tuple>

#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

using InputKind = Chunk::Input::Kind;

Node with_length(Node node, int axis, std::int64_t length) {
  node.shape[axis] = length;
  return node;
}

class ChunkBuilder {
 public:
  ChunkBuilder(const Sweep& sweep, const Graph& graph, const std::vector<Range>& ranges, const std::vector<Need>& needs,
               const std::map<NodeId, std::int64_t>& checkpoints)
      : sweep_(sweep), graph_(graph), ranges_(ranges), needs_(needs), checkpoints_(checkpoints) {
    chunk_.graph.stages = graph.stages;
  }

  Chunk build() && {
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      builder_.set_stage(graph_[id].stage);
      for (const auto& [axis, range] : needs_[id]) {
        made_[{id, axis}] = axis == whole_array ? make_whole(id) : make_piece(id, axis, range);
        sign({id, axis, range.size()});
      }
    }
    for (int product = 0; product < std::ssize(ranges_); ++product) add_product(product);
    if (offsets_ >= 0) chunk_.graph.nodes[offsets_].shape = {std::ssize(chunk_.offsets)};
    return std::move(chunk_);
  }

 private:
  void sign(std::initializer_list<std::int64_t> numbers) { chunk_.signature.insert(chunk_.signature.end(), numbers); }

  NodeId add_input(Chunk::Input input, Node node) {
    node.op = op::Input{static_cast<int>(chunk_.inputs.size())};
    node.args.clear();
    chunk_.inputs.push_back(input);
    return chunk_.graph.inputs.emplace_back(builder_.add(std::move(node)));
  }

  static Node doubles(std::int64_t count) { return {{}, {}, DType::float64, {count}, {plain_axis()}}; }

  void add_output(int product, Range range, NodeId value) {
    chunk_.outputs.push_back({product, range});
    builder_.output(value);
    sign({product, value});
  }

  NodeId whole(NodeId id) const { return made_.at({id, whole_array}); }

  // Part of what was made of a node.
  NodeId window(NodeId id, int axis, Range range) {
    const Range held = needs_[id].at(axis);
    if (range == held) return made_.at({id, axis});
    const auto [entry, added] = windows_.try_emplace({id, axis, range.begin, range.end});
    if (added) entry->second = crop(made_.at({id, axis}), axis, range.begin - held.begin, range.size());
    sign({entry->second});
    return entry->second;
  }

  // Zeros stand for whatever lies outside x.
  NodeId crop(NodeId x, int axis, std::int64_t start, std::int64_t count) {
    const std::int64_t length = length_of(builder_[x], axis);
    const Range inside = overlap({start, start + count}, {0, length});
    sign({x, start, count});
    if (inside.empty()) return zeros(builder_, builder_[x].dtype, with_length(builder_[x], axis, count).shape);
    if (inside.size() < length) x = builder_.slice(x, axis, inside.begin, inside.size());
    return inside.size() == count ? x : builder_.pad(x, axis, inside.begin - start, start + count - inside.end);
  }

  NodeId positions(Range range) {
    // The count of offsets is only known at the end.
    if (offsets_ < 0) offsets_ = add_input({InputKind::offsets}, doubles(distant_length));
    chunk_.offsets.push_back(static_cast<double>(range.begin));
    const NodeId start = builder_.slice(offsets_, 0, std::ssize(chunk_.offsets) - 1, 1);
    return builder_.map(WF_MAP_ADD, {builder_.iota(range.size()), start});
  }

  NodeId make_whole(NodeId id) {
    Node node = graph_[id];
    if (const auto* input = node.as<op::Input>()) return add_input({InputKind::whole, input->slot}, node);
    for (std::size_t i = 0; i < ranges_.size(); ++i) {
      const Product& product = sweep_.products[i];
      if (product.kind == Product::Kind::search && searched_maximum(graph_, product.node) == id) {
        return partial(id, product.axis, ranges_[i]);
      }
    }
    for (NodeId& arg : node.args) arg = whole(arg);
    return builder_.add(std::move(node));
  }

  NodeId partial(NodeId id, int axis, Range range) {
    Node node = graph_[id];
    for (NodeId& arg : node.args) arg = window(arg, axis, range);
    return builder_.add(std::move(node));
  }

  NodeId make_piece(NodeId id, int axis, Range range) {
    Node node = with_length(graph_[id], axis, range.size());
    const std::optional<Links> links = usable_links(sweep_, id, axis);
    if (!links) {
      node.op = op::Gather{axis};
      node.args = {whole(id), positions(range)};
      return builder_.add(std::move(node));
    }
    if (const auto* input = node.as<op::Input>()) return add_input({InputKind::piece, input->slot, axis, range}, node);
    if (const auto* iota = node.as<op::Iota>()) {
      return positions({range.begin + iota->start.value(), range.end + iota->start.value()});
    }

    Piece piece{id, axis, range};
    node.args.clear();
    for (std::size_t i = 0; i < links->size(); ++i) {
      const NodeId arg = graph_[id].args[i];
      const std::optional<Link>& link = (*links)[i];
      const Range given = link ? overlap(link->needed(range), {0, length_of(graph_[arg], link->axis)}) : Range{0, 1};
      sign({std::max<std::int64_t>(given.size(), 0)});
      if (given.empty()) continue;
      node.args.push_back(link ? window(arg, link->axis, given) : whole(arg));
      if (link) std::tie(piece.link, piece.given) = std::tie(*link, given);
    }
    const bool lacks_argument = node.args.size() < links->size() && node.as<op::Concat>() == nullptr;
    if (lacks_argument) return zeros(builder_, node.dtype, node.shape);
    return std::visit([&](auto& op) { return finish(op, node, piece); }, node.op);
  }

  // A range of a node, and the range of an argument that it was given.
  struct Piece {
    NodeId id;
    int axis;
    Range range;
    Link link;
    Range given;
  };

  // In each of these, `op` is the node's own, and the node has its piece's shape and arguments.
  template <class Op>
  NodeId finish(Op& /*op*/, Node& node, const Piece& /*piece*/) {
    return builder_.add(node);
  }

  NodeId finish(op::Slice& op, Node& node, const Piece& piece) {
    if (op.axis == piece.axis) op.start = 0;
    return builder_.add(node);
  }

  NodeId finish(op::Pad& op, Node& node, const Piece& piece) {
    if (op.axis != piece.axis) return builder_.add(node);
    return crop(node.args[0], op.axis, piece.range.begin - op.before.value() - piece.given.begin, piece.range.size());
  }

  NodeId finish(op::Reshape& /*op*/, Node& node, const Piece& piece) {
    if (count_of(node) != count_of(builder_[node.args[0]])) {
      const std::int64_t stride = dense_strides(sizes_of(node.shape))[piece.axis];
      const std::int64_t given_stride = stride / piece.link.step * piece.link.per;
      const NodeId rows = builder_.reshape(node.args[0], {-1, piece.given.size() * given_stride});
      node.args[0] =
          crop(rows, 1, piece.range.begin * stride - piece.given.begin * given_stride, piece.range.size() * stride);
    }
    return builder_.add(node);
  }

  NodeId finish(op::Convolve& op, Node& node, const Piece& piece) {
    const int axis = piece.axis;
    if (std::find(op.axes.begin(), op.axes.end(), axis) == op.axes.end()) return builder_.add(node);
    const std::int64_t signal = length_of(builder_[node.args[0]], axis);
    const std::int64_t taps = length_of(builder_[node.args[1]], axis);
    const NodeId full = builder_.add(with_length(node, axis, ((signal - 1) * op.up + taps - 1) / op.down + 1));
    return crop(full, axis, piece.range.begin - piece.given.begin * op.up / op.down, piece.range.size());
  }

  NodeId finish(op::Custom& op, Node& node, const Piece& piece) {
    for (auto& output : op.outputs) output.second[piece.axis] = piece.given.size();
    op.split_axis = piece.axis;
    op.split_offset = chunk_.custom_offset_places.emplace_back(std::make_shared<std::int64_t>());
    chunk_.custom_offsets.push_back(piece.given.begin);
    const NodeId padded = builder_.add(with_length(node, piece.axis, piece.given.size()));
    return crop(padded, piece.axis, piece.range.begin - piece.given.begin, piece.range.size());
  }

  NodeId finish(op::Scan& op, Node& node, const Piece& piece) {
    if (!sweep_.carries_state(piece.id)) return builder_.add(node);
    const std::int64_t lanes = count_of(with_length(node, piece.axis, is_complex(node.dtype) ? 2 : 1));
    node.args.push_back(add_input({InputKind::state, piece.id}, doubles(lanes * 2 * std::ssize(op.sections))));
    op.checkpoint = checkpoints_.at(piece.id) - piece.range.begin;
    sign({op.checkpoint});
    const NodeId scan = builder_.add(node);
    add_output(Chunk::Output::discarded, {}, crop(scan, piece.axis, 0, 1));
    return scan;
  }

  void add_product(int index) {
    const Product& product = sweep_.products[index];
    const Range range = ranges_[index];
    if (range.empty()) return;
    builder_.set_stage(graph_[product.node].stage);
    if (product.is_partial()) {
      add_output(index, range, partial(product.node, product.axis, range));
    } else {
      add_output(index, range, window(product.node, product.axis, range));
    }
    if (product.kind == Product::Kind::search) add_output(index, range, whole(searched_maximum(graph_, product.node)));
  }

  const Sweep& sweep_;
  const Graph& graph_;
  const std::vector<Range>& ranges_;
  const std::vector<Need>& needs_;
  const std::map<NodeId, std::int64_t>& checkpoints_;
  Chunk chunk_;
  Builder builder_{chunk_.graph};
  std::map<std::pair<NodeId, int>, NodeId> made_;
  std::map<std::tuple<NodeId, int, std::int64_t, std::int64_t>, NodeId> windows_;
  NodeId offsets_ = -1;
};

}  // namespace

std::optional<std::pair<int, int>> Chunk::share_slots() const {
  const auto input = std::ranges::find(inputs, InputKind::share, &Input::kind);
  const auto output = std::ranges::find(outputs, Output::to_share, &Output::product);
  if (input == inputs.end() || output == outputs.end()) return std::nullopt;
  return std::pair(static_cast<int>(input - inputs.begin()), static_cast<int>(output - outputs.begin()));
}

Chunk make_chunk(const Sweep& sweep, const Graph& graph, const std::vector<Range>& ranges,
                 const std::vector<Need>& needs, const std::map<NodeId, std::int64_t>& checkpoints) {
  return ChunkBuilder(sweep, graph, ranges, needs, checkpoints).build();
}

}  // namespace wavefuse::core
