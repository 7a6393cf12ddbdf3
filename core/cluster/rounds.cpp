#include "cluster/rounds.hpp"

#include "passes/rewrite.hpp"

namespace wavefuse::core {

void RoundExchange::fetch(const Round& round, const Graph& graph) {
  std::map<int, std::vector<std::optional<Box>>> wanted;
  for (int owner = 0; owner < std::ssize(round); ++owner) {
    for (const Chunk::Input& input : round[owner].inputs) {
      const bool whole = input.kind == Chunk::Input::Kind::whole;
      if ((!whole && input.kind != Chunk::Input::Kind::piece) || !held_.contains(input.id)) continue;
      if (whole && !fetched_whole_.emplace(input.id, owner).second) continue;
      wanted[input.id].resize(team_.size());
      wanted[input.id][owner] = box_of(graph[graph.inputs[input.id]], whole ? -1 : input.axis, input.range);
    }
  }
  for (const auto& [slot, boxes] : wanted) held_.at(slot).fetch(boxes);
}

std::vector<std::vector<ConstHostSpan>> RoundExchange::collect(const Round& round,
                                                               const std::vector<ConstHostSpan>& own,
                                                               const Stays& stays) {
  received_.clear();
  std::vector<std::vector<ConstHostSpan>> all(round.size());
  for (int owner = 0; owner < std::ssize(round); ++owner) {
    const Chunk& chunk = round[owner];
    all[owner] = team_.rank() == owner ? own : std::vector<ConstHostSpan>(chunk.outputs.size());
    for (std::size_t i = 0; i < chunk.outputs.size() && owner != 0; ++i) {
      if (stays(chunk.outputs[i])) continue;
      const HostSpan incoming =
          team_.is_first() ? received_.emplace_back(bytes_of(chunk.graph[chunk.graph.outputs[i]])).span() : HostSpan();
      team_.pass(all[owner][i], 0, incoming, owner);
      if (team_.is_first()) all[owner][i] = incoming;
    }
  }
  return all;
}

}  // namespace wavefuse::core
