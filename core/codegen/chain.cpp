#include "codegen/chain.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "codegen/access.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t sector_bytes = 32;

std::optional<Sizes> radices_in(std::int64_t points, int rounds, std::int64_t most) {
  if (rounds == 1) return points <= most ? std::optional(Sizes{points}) : std::nullopt;
  const auto even_share =
      static_cast<std::int64_t>(std::ceil(std::pow(static_cast<double>(points), 1.0 / rounds) - 1e-9));
  std::optional<Sizes> best;
  for (std::int64_t radix = even_share; radix <= most && !best; radix++) {
    if (points % radix == 0 && (best = radices_in(points / radix, rounds - 1, radix)))
      best->insert(best->begin(), radix);
  }
  return best;
}

class ChainPlanner {
 public:
  ChainPlanner(const Plan& plan, const Kernel& kernel, Neighbours neighbours, int first)
      : plan_(plan),
        kernel_(kernel),
        neighbours_(neighbours),
        head_(kernel.phases[first]),
        transformed_(std::get<Transform>(head_.work).axes) {
    std::sort(transformed_.begin(), transformed_.end());
    static_cast<LinkedPhases&>(chain_) = link_phases(kernel, first);
  }

  Chain plan(const Tiling& tiling, int radix) && {
    const std::vector<std::vector<int>> groups = make_digits(tiling.rows, radix);
    chain_.cluster = tiling.cluster;
    chain_.digits[0].size /= tiling.cluster;
    for (int phase = 0; phase < chain_.count; phase++) {
      for (std::size_t i = 0; i < groups.size(); i++) {
        if (phase == 0 || i > 0) chain_.rounds.push_back({groups[phase % 2 == 0 ? i : groups.size() - 1 - i]});
        chain_.rounds.back().actions.push_back({phase, i == 0});
      }
    }
    const std::optional<Access> load = main_load(plan_, head_.program);
    const Access store = main_store(plan_, kernel_.sink);
    if (load && is_scattered(chain_.rounds.front(), *load, 0)) {
      chain_.rounds.front().actions.front().starts = false;
      chain_.rounds.insert(chain_.rounds.begin(), {{}, {}, {}, true});
    }
    if (chain_.feeds_sink() && !kernel_.accumulation && is_scattered(chain_.rounds.back(), store, chain_.count)) {
      chain_.rounds.emplace_back();
    }
    for (Round& round : chain_.rounds) order_lanes(round);
    pad_tile(chain_, size_of(head_.program[head_.value].dtype));
    return std::move(chain_);
  }

 private:
  // Returns the digits that each round of one transform takes.
  std::vector<std::vector<int>> make_digits(int rows, int radix) {
    std::vector<Digit>& digits = chain_.digits;
    if (rows > 1) digits.push_back({rows, -1, {1, 1}});
    Sizes left;
    std::int64_t points = 1;
    for (int axis = 0; axis < std::ssize(head_.axes); axis++) {
      left.push_back(head_.axes[axis].extent);
      if (std::count(transformed_.begin(), transformed_.end(), axis) != 0) {
        points *= left.back();
      } else if (left.back() > 1) {
        digits.push_back({left.back(), axis, {1, 1}});
      }
    }
    // The last axis is usually the contiguous one. The middle rounds take it, so that the first and last keep it in
    // lanes.
    const Sizes radices = choose_radices(points, radix);
    std::vector<std::vector<int>> groups;
    for (std::int64_t share : radices) {
      Axes order = transformed_;
      if (!groups.empty()) std::reverse(order.begin(), order.end());
      groups.emplace_back();
      for (const int axis : order) {
        const std::int64_t size = std::gcd(share, left[axis]);
        if (size == 1) continue;
        groups.back().push_back(static_cast<int>(digits.size()));
        digits.push_back({size, axis, {left[axis] / size, head_.axes[axis].extent / left[axis]}});
        left[axis] /= size;
        share /= size;
      }
    }
    return groups;
  }

  // How far an access in the program of loops[link] moves for each step of a digit.
  double digit_distance(int id, const Index& offset, int link) const {
    const Digit& digit = chain_.digits[id];
    if (digit.axis < 0 && kernel_.batch.empty()) return std::numeric_limits<double>::infinity();
    const Variable loop = digit.axis < 0 ? kernel_.batch.back() : chain_.loops[link][digit.axis];
    return distance(offset, loop) * static_cast<double>(digit.weight[link % 2]);
  }

  // Whether a register digit would break the lanes' run of adjacent bytes before it fills a sector.
  bool is_scattered(const Round& round, const Access& access, int link) const {
    return chain_.cluster == 1 && std::any_of(round.registers.begin(), round.registers.end(), [&](int digit) {
             return digit_distance(digit, access.offset, link) * static_cast<double>(access.element_bytes) <
                    sector_bytes;
           });
  }

  // Lanes follow the round's main access to memory, or else the natural order of the axes as they then stand.
  void order_lanes(Round& round) {
    const bool is_last = &round == &chain_.rounds.back();
    int link = is_last ? chain_.count : 0;
    std::optional<Access> access = round.stages_input ? main_load(plan_, head_.program) : std::nullopt;
    for (const Action& action : round.actions) {
      const auto load =
          action.starts ? main_load(plan_, kernel_.phases[chain_.first + action.phase].program) : std::nullopt;
      if (load && (!access || load->buffer_bytes > access->buffer_bytes)) {
        access = load;
        link = action.phase;
      }
    }
    if (is_last && chain_.feeds_sink() && (!access || !kernel_.accumulation)) {
      access = main_store(plan_, kernel_.sink);
      link = chain_.count;
    }
    const auto key = [&](int id) {
      const Digit& digit = chain_.digits[id];
      const int rank = digit.axis >= 0 ? -digit.axis : neighbours_ == Neighbours::in_the_data ? -WF_MAX_RANK * 4 : 1;
      return std::tuple(access ? digit_distance(id, access->offset, link) : 0, rank, digit.weight[link % 2]);
    };
    for (int id = 0; id < std::ssize(chain_.digits); id++) {
      if (std::count(round.registers.begin(), round.registers.end(), id) == 0) round.lanes.push_back(id);
    }
    std::stable_sort(round.lanes.begin(), round.lanes.end(), [&](int a, int b) { return key(a) < key(b); });
  }

  const Plan& plan_;
  const Kernel& kernel_;
  Neighbours neighbours_;
  const Phase& head_;
  Axes transformed_;
  Chain chain_;
};

}  // namespace

std::int64_t Chain::items(const Round& round) const {
  std::int64_t size = 1;
  for (const int digit : round.lanes) size *= digits[digit].size;
  return is_remote(round) ? size / cluster : size;
}

std::int64_t Chain::registers(const Round& round) const {
  std::int64_t size = 1;
  for (const int digit : round.registers) size *= size_in(round, digit);
  return size;
}

Sizes choose_radices(std::int64_t points, std::int64_t most) {
  for (;; most++) {
    for (int rounds = 1; std::int64_t{1} << rounds <= points; rounds++) {
      if (std::optional<Sizes> radices = radices_in(points, rounds, most)) return *radices;
    }
  }
}

std::vector<Chain> plan_chains(const Plan& plan, const Kernel& kernel, const Tiling& tiling, int radix) {
  std::vector<Chain> chains;
  for (int phase = 0; phase < std::ssize(kernel.phases); phase++) {
    if (!std::holds_alternative<Transform>(kernel.phases[phase].work)) continue;
    chains.push_back(ChainPlanner(plan, kernel, tiling.neighbours, phase).plan(tiling, radix));
    phase += chains.back().count - 1;
  }
  return chains;
}

}  // namespace wavefuse::core
