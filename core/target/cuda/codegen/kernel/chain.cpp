#include "target/cuda/codegen/kernel/chain.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "target/cuda/codegen/access.hpp"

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

// The reader's loop for each axis of `phase`, if it reads that phase only at its own point, and nothing else reads it.
std::optional<Variables> matching_loops(const Kernel& kernel, int phase) {
  const bool is_last = phase + 1 == std::ssize(kernel.phases);
  const Program& reader = is_last ? kernel.sink.program : kernel.phases[phase + 1].program;
  const Variables& axes = is_last ? kernel.sink.axes : kernel.phases[phase + 1].axes;
  const Variables& own = kernel.phases[phase].axes;
  int reads = 0;
  Variables loops;
  for_each_program(kernel, [&](const Program& program) {
    for (const Instruction& instruction : program) {
      const auto* read = instruction.as<code::Read>();
      if (read == nullptr || read->phase != phase || ++reads > 1 || &program != &reader) continue;
      for (std::size_t i = 0; i < own.size(); i++) {
        const auto matches = [&](Variable axis) {
          return axis.extent == own[i].extent && read->at[i] == axis &&
                 std::count(loops.begin(), loops.end(), axis) == 0;
        };
        const auto loop = std::find_if(axes.begin(), axes.end(), matches);
        if (own[i].extent == 1 || loop != axes.end()) loops.push_back(own[i].extent == 1 ? own[i] : *loop);
      }
    }
  });
  if (reads != 1 || loops.size() != own.size() || point_count(axes) != point_count(own)) return std::nullopt;
  return loops;
}

// Whether its imaginary part is plainly zero.
bool is_real(const Program& program, ValueId id) {
  const Instruction& value = program[id];
  if (!is_complex(value.dtype)) return true;
  if (const auto* scalar = value.as<code::Scalar>()) return scalar->value.imag() == 0;
  if (const auto* select = value.as<code::Select>())
    return is_real(program, select->inside) && is_real(program, select->outside);
  const auto* apply = value.as<code::Apply>();
  return apply != nullptr && (apply->op == ScalarOp::cast || apply->op == ScalarOp::multiply) &&
         std::ranges::all_of(apply->args, [&](ValueId arg) { return is_real(program, arg); });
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
    chain_.first = first;
    chain_.loops = {head_.axes};
    chain_.count = 1;
    while (link_next()) chain_.count++;
  }

  Chain plan(int rows, int radix) && {
    const std::vector<std::vector<int>> groups = make_digits(rows, radix);
    for (int phase = 0; phase < chain_.count; phase++) {
      for (std::size_t i = 0; i < groups.size(); i++) {
        if (phase == 0 || i > 0) chain_.rounds.push_back({groups[phase % 2 == 0 ? i : groups.size() - 1 - i]});
        chain_.rounds.back().actions.push_back({phase, i == 0});
      }
    }
    chain_.rounds.front().actions.front().takes_real_points = is_real(head_.program, head_.value);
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
  bool link_next() {
    const int last = chain_.first + chain_.count - 1;
    const std::optional<Variables> matching = matching_loops(kernel_, last);
    if (!matching) return false;
    const Variables& own = kernel_.phases[last].axes;
    Variables loops;
    for (const Variable loop : chain_.loops.back()) {
      const auto position = std::find(own.begin(), own.end(), loop);
      loops.push_back(position == own.end() ? loop : (*matching)[position - own.begin()]);
    }
    if (last + 1 == std::ssize(kernel_.phases)) {
      chain_.loops.push_back(loops);
      return false;
    }
    const Phase& next = kernel_.phases[last + 1];
    const auto* transform = std::get_if<Transform>(&next.work);
    if (transform == nullptr || next.program[next.value].dtype != head_.program[head_.value].dtype) return false;
    Axes axes;
    for (const int axis : transform->axes) {
      axes.push_back(static_cast<int>(std::find(loops.begin(), loops.end(), next.axes[axis]) - loops.begin()));
    }
    std::sort(axes.begin(), axes.end());
    if (axes == transformed_) chain_.loops.push_back(loops);
    return axes == transformed_;
  }

  // There and back in two rounds each, a row is loaded and stored in runs as long as the second radix. Runs that end
  // within a cache line can cost a third more time. Over several axes, three rounds gain up to 5%, unless two of them
  // are wide and go only one way.
  bool starts_with_smaller(const Sizes& radices) const {
    if (neighbours_ != Neighbours::apart) return false;
    if (transformed_.size() > 1) return radices.size() == 3 && (chain_.count % 2 == 0 || radices[1] <= 16);
    return radices.size() == 2 && chain_.count % 2 == 0 && std::gcd(radices[0], 16) > std::gcd(radices[1], 16);
  }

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
    Sizes radices = choose_radices(points, radix);
    if (starts_with_smaller(radices)) std::ranges::reverse(radices);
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
    return std::any_of(round.registers.begin(), round.registers.end(), [&](int digit) {
      return digit_distance(digit, access.offset, link) * static_cast<double>(access.element_bytes) < sector_bytes;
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
    round.lanes_are_free = !access && !is_last && &round != &chain_.rounds.front();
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

std::int64_t Chain::size_of(const std::vector<int>& some) const {
  std::int64_t size = 1;
  for (const int digit : some) size *= digits[digit].size;
  return size;
}

Sizes choose_radices(std::int64_t points, std::int64_t most) {
  for (;; most++) {
    for (int rounds = 1; std::int64_t{1} << rounds <= points; rounds++) {
      if (std::optional<Sizes> radices = radices_in(points, rounds, most)) return *radices;
    }
  }
}

std::vector<Chain> plan_chains(const Plan& plan, const Kernel& kernel, Neighbours neighbours, int rows, int radix) {
  std::vector<Chain> chains;
  for (int phase = 0; phase < std::ssize(kernel.phases); phase++) {
    if (!std::holds_alternative<Transform>(kernel.phases[phase].work)) continue;
    chains.push_back(ChainPlanner(plan, kernel, neighbours, phase).plan(rows, radix));
    phase += chains.back().count - 1;
  }
  return chains;
}

}  // namespace wavefuse::core
