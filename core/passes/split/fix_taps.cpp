#include "passes/split/fix_taps.hpp"

#include "ir/ops/constant.hpp"
#include "ir/ops/convolve.hpp"
#include "ir/ops/delay_line.hpp"
#include "ir/ops/input.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

Graph fix_taps(const Chunk& chunk, const ReadWhole& read) {
  constexpr std::int64_t most_bytes = 1 << 20;  // the memory plan does not count a table
  const Graph& graph = chunk.graph;
  if (!(has<op::Convolve>(graph) || has<op::DelayLine>(graph)) ||
      std::ranges::count(chunk.inputs, Chunk::Input::Kind::piece, &Chunk::Input::kind) == 0)
    return graph;
  std::map<NodeId, NodeId> constants;
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    for (std::size_t i = 0; i < node.args.size(); i++) {
      const NodeId arg = graph[id].args[i];
      const auto* input = graph[arg].as<op::Input>();
      if (input == nullptr || chunk.inputs[input->slot].kind != Chunk::Input::Kind::whole || !input->strides.empty() ||
          bytes_of(graph[arg]) > most_bytes || count_of(graph[arg]) < 2) {
        continue;
      }
      if (!constants.contains(arg)) {
        const auto data = std::make_shared<std::vector<std::byte>>(bytes_of(graph[arg]));
        read(chunk.inputs[input->slot], *data);
        Node constant = builder[node.args[i]];
        constant.op = op::Constant{data};
        constants[arg] = builder.add(std::move(constant));
      }
      node.args[i] = constants[arg];
    }
    return builder.add(std::move(node));
  });
}

}  // namespace wavefuse::core
