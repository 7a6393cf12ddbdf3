#include <algorithm>
#include <array>
#include <complex>

#include "target/cuda/codegen/kernel/chain.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t bank_bytes = 128;  // all banks, side by side
constexpr std::int64_t largest_group = bank_bytes / sizeof(std::complex<float>);
constexpr std::int64_t sampled_groups = 6;

std::int64_t sampled_lanes(const Chain& chain, const std::vector<int>& digits, std::int64_t group) {
  return std::min(chain.size_of(digits), group * sampled_groups);
}

// Shared memory serves one group of lanes a cycle, and takes another for each lane that shares a bank.
std::int64_t count_cycles(const Chain& chain, const std::vector<int>& digits, std::int64_t group) {
  const std::int64_t lanes = sampled_lanes(chain, digits, group);
  std::array<std::int64_t, sampled_groups * largest_group> places;
  places[0] = 0;
  std::int64_t known = 1;
  for (auto id = digits.begin(); known < lanes; ++id) {
    const Digit& digit = chain.digits[*id];
    const std::int64_t weight = known;
    for (; known < std::min(weight * digit.size, lanes); known++) places[known] = places[known - weight] + digit.stride;
  }
  std::int64_t cycles = 0;
  for (std::int64_t first = 0; first < lanes; first += group) {
    std::array<int, largest_group> hits{};
    int worst = 0;
    for (std::int64_t lane = first; lane < std::min(first + group, lanes); lane++)
      worst = std::max(worst, ++hits[places[lane] & (group - 1)]);
    cycles += worst;
  }
  return cycles;
}

// The round's lanes, with the digit first that takes the fewest cycles, if they are free.
std::vector<int> best_lanes(const Chain& chain, const Round& round, std::int64_t group) {
  std::vector<int> best = round.lanes;
  for (std::ptrdiff_t first = 1; round.lanes_are_free && first < std::ssize(round.lanes); first++) {
    std::vector<int> lanes = round.lanes;
    std::rotate(lanes.begin(), lanes.begin() + first, lanes.begin() + first + 1);
    if (count_cycles(chain, lanes, group) < count_cycles(chain, best, group)) best = lanes;
  }
  return best;
}

std::int64_t count_cycles(const Chain& chain, std::int64_t group) {
  std::int64_t cycles = 0;
  for (const Round& round : chain.rounds) cycles += count_cycles(chain, round.lanes, group);
  return cycles;
}

// With the digits in this order, from the innermost.
void lay_out(Chain& chain, const std::vector<int>& order, std::int64_t group) {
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
  for (Round& round : chain.rounds) round.lanes = best_lanes(chain, round, group);
}

}  // namespace

void pad_tile(Chain& chain, std::int64_t element_bytes) {
  const std::int64_t group = bank_bytes / element_bytes;
  std::vector<int> order = chain.rounds.front().lanes;
  order.insert(order.end(), chain.rounds.front().registers.begin(), chain.rounds.front().registers.end());
  Chain other = chain;
  lay_out(chain, order, group);
  std::int64_t fewest = 0;
  for (const Round& round : chain.rounds) fewest += ceil_div(sampled_lanes(chain, round.lanes, group), group);
  if (count_cycles(chain, group) == fewest) return;
  // Small digits can have any padding for little, if they are outermost. That has paid only where no conflict is left.
  std::ranges::stable_sort(order, std::greater(), [&](int id) { return chain.digits[id].size; });
  lay_out(other, order, group);
  if (count_cycles(other, group) == fewest) chain = std::move(other);
}

}  // namespace wavefuse::core
