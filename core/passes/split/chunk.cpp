#include "passes/split/chunk.hpp"

#include "ir/ops/result.hpp"

namespace wavefuse::core {

std::optional<std::pair<int, int>> Chunk::share_slots() const {
  const auto input = std::ranges::find(inputs, Input::Kind::share, &Input::kind);
  const auto output = std::ranges::find(outputs, Output::to_share, &Output::product);
  if (input == inputs.end() || output == outputs.end()) return std::nullopt;
  return std::pair(static_cast<int>(input - inputs.begin()), static_cast<int>(output - outputs.begin()));
}

Chunk make_chunk(const Sweep& sweep, const Graph& graph, const std::vector<Range>& ranges,
                 const std::vector<Need>& needs, const std::map<NodeId, std::int64_t>& checkpoints) {
  Chunk chunk;
  const LinksOf links_of = [&](NodeId id, int axis) { return usable_links(sweep, id, axis); };
  Cutter cutter(graph, needs, links_of, checkpoints, chunk);
  for (int index = 0; index < std::ssize(ranges); ++index) {
    const Product& product = sweep.products[index];
    const Range range = ranges[index];
    if (range.empty()) continue;
    const auto add_output = [&](NodeId value) {
      chunk.outputs.push_back({index, range});
      chunk.signature.push_back(index);
      cutter.output(value);
    };
    if (!product.cuts_arguments()) {
      add_output(cutter.window(product.node, product.axis, range));
      continue;
    }
    const std::vector<NodeId> results = cutter.partial_results(producer_of(graph, product.node), product.axis, range);
    if (product.kind == Product::Kind::events) {
      const auto count = static_cast<int>(chunk.outputs.size());
      for (const NodeId result : results) add_output(result);
      for (auto packed = chunk.outputs.begin() + count + 1; packed != chunk.outputs.end(); ++packed)
        packed->count = count;
      continue;
    }
    if (product.kind == Product::Kind::search) add_output(results[graph[product.node].as<op::Result>()->index]);
    add_output(results.back());
  }
  return chunk;
}

}  // namespace wavefuse::core
