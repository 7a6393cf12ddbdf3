#include <algorithm>
#include <array>

#include "target/cuda/codegen/kernel/chain.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t bank_bytes = 128;  // all banks, side by side
constexpr std::int64_t sampled_groups = 6;

// Shared memory serves one group of lanes a cycle, and takes another for each lane that shares a bank.
std::int64_t count_cycles(const Chain& chain, std::int64_t group) {
  std::int64_t cycles = 0;
  for (const Round& round : chain.rounds) {
    const std::int64_t lanes = std::min(chain.size_of(round.lanes), group * sampled_groups);
    for (std::int64_t first = 0; first < lanes; first += group) {
      std::array<int, bank_bytes> hits{};
      int worst = 0;
      for (std::int64_t lane = first; lane < std::min(first + group, lanes); lane++) {
        std::int64_t place = 0;
        std::int64_t rest = lane;
        for (auto digit = round.lanes.begin(); rest > 0; rest /= chain.digits[*digit++].size) {
          place += rest % chain.digits[*digit].size * chain.digits[*digit].stride;
        }
        worst = std::max(worst, ++hits[place % group]);
      }
      cycles += worst;
    }
  }
  return cycles;
}

}  // namespace

void pad_tile(Chain& chain, std::int64_t element_bytes) {
  std::vector<int> order = chain.rounds.front().lanes;
  order.insert(order.end(), chain.rounds.front().registers.begin(), chain.rounds.front().registers.end());
  const std::int64_t group = bank_bytes / element_bytes;
  const std::int64_t most = chain.size_of(order) * 9 / 8;
  const auto cost = [&](const Sizes& padding) {
    chain.elements = 1;
    for (std::size_t i = 0; i < order.size(); i++) {
      Digit& digit = chain.digits[order[i]];
      digit.stride = chain.elements + padding[i];
      chain.elements = digit.stride * digit.size;
    }
    return std::tuple(chain.elements > most, chain.elements > most ? 0 : count_cycles(chain, group), chain.elements);
  };

  // Padding one digit moves all the later ones, so changes are tried in pairs.
  Sizes best(order.size(), 0);
  auto least = cost(best);
  const auto attempt = [&](std::size_t i, std::int64_t first, std::int64_t second) {
    Sizes padding = best;
    padding[i] = first;
    if (i + 1 < padding.size()) padding[i + 1] = second;
    if (const auto tried = cost(padding); tried < least) {
      least = tried;
      best = padding;
    }
  };
  for (int sweep = 0; sweep < 2; sweep++) {
    for (std::size_t i = 1; i < order.size(); i++) {
      for (std::int64_t pads = 0; pads < (i + 1 < order.size() ? group * group : group); pads++)
        attempt(i, pads % group, pads / group);
    }
  }
  cost(best);
}

}  // namespace wavefuse::core
