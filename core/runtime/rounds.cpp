#include "runtime/rounds.hpp"

#include "passes/rewrite.hpp"
#include "runtime/team.hpp"

namespace wavefuse::core {

void RoundExchange::fetch(const Round& round) {
  std::map<int, std::vector<std::optional<Box>>> wanted;
  for (int owner = 0; owner < std::ssize(round); ++owner) {
    for (const auto& [kind, slot, axis, range] : round[owner].inputs) {
      const bool whole = kind == Chunk::Input::Kind::whole;
      if ((!whole && kind != Chunk::Input::Kind::piece) || feeds_.held(slot) == nullptr) continue;
      if (whole && !fetched_whole_.emplace(slot, owner).second) continue;
      wanted[slot].resize(network_.size);
      wanted[slot][owner] = box_of(sweep_.graph[sweep_.graph.inputs[slot]], whole ? -1 : axis, range);
    }
  }
  for (const auto& [slot, boxes] : wanted) feeds_.held(slot)->fetch(boxes);
}

void RoundExchange::deliver(const Round& round, const std::vector<ConstHostSpan>& own_results) {
  std::vector<HostBuffer> buffers;
  std::vector<std::vector<ConstHostSpan>> results;
  results.reserve(round.size());
  for (int owner = 0; owner < std::ssize(round); ++owner) {
    const std::vector<ConstHostSpan> none(round[owner].outputs.size());
    results.push_back(received(owner, round[owner], network_.rank == owner ? own_results : none, buffers));
  }
  together(&network_, [&] {
    for (int owner = 0; owner < std::ssize(round); ++owner) products_.take(round[owner], owner, results[owner]);
  });
}

// Sends process 0 what does not stay with its owner.
std::vector<ConstHostSpan> RoundExchange::received(int owner, const Chunk& chunk, std::vector<ConstHostSpan> results,
                                                   std::vector<HostBuffer>& buffers) {
  for (std::size_t i = 0; i < results.size() && owner != 0; ++i) {
    if (products_.stays_with_owner(chunk.outputs[i])) continue;
    std::vector<ConstHostSpan> to(network_.size);
    std::vector<HostSpan> from(network_.size);
    if (network_.rank == owner) to[0] = results[i];
    if (network_.rank == 0) {
      results[i] = from[owner] = buffers.emplace_back(bytes_of(chunk.graph[chunk.graph.outputs[i]])).span();
    }
    network_.exchange(to, from);
  }
  return results;
}

}  // namespace wavefuse::core
