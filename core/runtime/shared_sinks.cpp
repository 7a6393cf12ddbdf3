#include "runtime/shared_sinks.hpp"

#include <unistd.h>

#include <algorithm>
#include <limits>

#include "runtime/team.hpp"

namespace wavefuse::core {
namespace {

std::int64_t count_from_first(Network& network, std::size_t count) {
  return network.least(network.rank == 0 ? static_cast<std::int64_t>(count) : std::numeric_limits<std::int64_t>::max());
}

std::vector<std::string> paths_from_first(Network& network, std::vector<std::string> paths) {
  paths.resize(count_from_first(network, paths.size()));
  for (std::string& path : paths) {
    path.resize(count_from_first(network, path.size()));
    std::vector<ConstHostSpan> to(network.size);
    std::vector<HostSpan> from(network.size);
    if (network.rank == 0) {
      std::fill(to.begin() + 1, to.end(), std::as_bytes(std::span(path)));
    } else {
      from[0] = std::as_writable_bytes(std::span(path));
    }
    network.exchange(to, from);
  }
  return paths;
}

}  // namespace

std::vector<bool> share_sinks(Network& network, std::vector<OutputSink>& sinks) {
  std::vector<bool> shared;
  for (OutputSink& sink : sinks) {
    const std::vector<std::string> paths = paths_from_first(network, sink.shareable_paths());
    const auto can_reach = [](const std::string& path) { return access(path.c_str(), W_OK) == 0; };
    shared.push_back(network.least(!paths.empty() && std::ranges::all_of(paths, can_reach) ? 1 : 0) == 1);
    if (shared.back()) together(&network, [&] { sink.share(paths, network.rank == 0); });
  }
  return shared;
}

void finish_shares(Network& network, std::vector<OutputSink>& sinks, const std::vector<bool>& shared) {
  for (std::size_t slot = 0; slot < sinks.size(); ++slot) {
    if (!shared[slot]) continue;
    std::vector<OutputSink::Tally> tallies(network.size);
    together(&network, [&] {
      if (network.rank != 0) tallies[0] = sinks[slot].finish_part();
    });
    std::vector<ConstHostSpan> to(network.size);
    std::vector<HostSpan> from(network.size);
    if (network.rank != 0) to[0] = std::as_bytes(std::span(tallies).first(1));
    for (int other = 1; other < network.size && network.rank == 0; ++other) {
      from[other] = std::as_writable_bytes(std::span(tallies).subspan(other, 1));
    }
    network.exchange(to, from);
    for (int other = 1; other < network.size && network.rank == 0; ++other) sinks[slot].add_part(tallies[other]);
  }
}

}  // namespace wavefuse::core
