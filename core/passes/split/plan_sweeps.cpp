#include "passes/split/plan_sweeps.hpp"

#include <set>
#include <tuple>

#include "ir/ops/convolve.hpp"
#include "passes/rewrite.hpp"
#include "passes/split/chunker.hpp"

namespace wavefuse::core {
namespace {

// Of one chunk's inputs and outputs: large enough to hide the cost of a step, and small enough to stay in cache.
constexpr std::int64_t chunk_bytes = std::int64_t{16} << 20;
// Above this, overlapping the reading with the work beats one large run, even if that would fit.
constexpr std::int64_t large_input_bytes = std::int64_t{256} << 20;
constexpr std::size_t most_passes_anew = 3;

// Each worker needs one lane each to read, compute and write.
int most_lanes(const SplitOptions& options) { return std::max(3, options.target.chunk_lanes / options.workers); }

bool is_original(int slot, const SplitOptions& options) { return slot < std::ssize(options.inputs); }

struct Footprint {
  std::int64_t each_lane = 0;
  std::int64_t shared = 0;
};

// The first chunks stand for all. The last one's plan may be built while the usual one is still in use.
Footprint measure(const Sweep& sweep, std::int64_t step, const SplitOptions& options) {
  Footprint most;
  Chunker chunker(sweep, step);
  for (int seen = 0; seen < 2 && !chunker.finished();) {
    const std::optional<Chunk> chunk = chunker.next();
    if (!chunk) continue;
    ++seen;
    const Graph& graph = chunk->graph;
    std::int64_t moved = 0;
    std::int64_t whole = 0;
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
      (chunk->inputs[i].kind == Chunk::Input::Kind::piece ? moved : whole) += bytes_of(graph[graph.inputs[i]]);
    }
    for (const NodeId output : graph.outputs) moved += bytes_of(graph[output]);
    const std::int64_t own = peak_bytes(make_plan(graph, options.target, options.plan)) - moved - whole;
    most = {std::max(most.each_lane, moved), std::max(most.shared, whole + own * (sweep.slot < 0 ? 1 : 2))};
  }
  return most;
}

// What moves for each index of the swept axis.
double bytes_per_index(const Sweep& sweep) {
  const Graph& graph = sweep.typical;
  double bytes = 0;
  const auto add = [&](NodeId id) {
    const Flow& flow = sweep.flows[id];
    if (!flow.streams()) return;
    const std::int64_t each = bytes_of(graph[id]) / std::max<std::int64_t>(length_of(graph[id], flow.axis), 1);
    bytes += static_cast<double>(each) * static_cast<double>(flow.indices) / static_cast<double>(flow.period);
  };
  for (const NodeId input : graph.inputs) add(input);
  for (const Product& product : sweep.products) {
    for (const NodeId id : product.is_partial() ? std::vector<NodeId>() : sources_of(graph, product)) add(id);
  }
  return std::max(bytes, 1.0);
}

// A chunk of a resampler starts where its phases do, so a step within their period takes no less memory.
std::int64_t resampling_period(const Sweep& sweep) {
  std::int64_t step = 1;
  for (NodeId id = 0; id < std::ssize(sweep.flows); ++id) {
    const auto* convolve = sweep.typical[id].as<op::Convolve>();
    if (convolve != nullptr && convolve->up > 1 && sweep.flows[id].streams())
      step = std::max(step, sweep.flows[id].period);
  }
  return step;
}

std::int64_t kept_bytes(const Sweep& sweep, bool collections_only) {
  std::int64_t bytes = 0;
  for (const Product& product : sweep.products) {
    if (product.kind == Product::Kind::collection) bytes += bytes_of(sweep.graph[product.node]);
    if (product.is_partial() && !collections_only) bytes += 3 * bytes_of(sweep.graph[product.node]);
  }
  return bytes;
}

class Planner {
 public:
  Planner(Workload work, const SplitOptions& options) : work_(std::move(work)), options_(options) {}

  Schedule plan() && {
    while (!schedule_.shortage) {
      const Graph ready = part_of(work_, Readiness::ready).graph;
      if (ready.outputs.empty()) break;
      used_ = inputs_used(ready);
      whole_bytes_.reset();
      obstacle_.reset();
      if (!add_sweep()) add_rest();
    }
    if (work_.output_slots.empty() || schedule_.shortage) return std::move(schedule_);
    if (schedule_.sweeps.empty()) reject_circle(work_);
    schedule_.later = std::move(work_);
    return std::move(schedule_);
  }

 private:
  const Node& input(int slot) const { return work_.graph[work_.graph.inputs[slot]]; }

  std::int64_t whole_bytes() {
    if (!whole_bytes_) {
      const Footprint all = measure(all_at_once(work_), 1, options_);
      whole_bytes_ = all.each_lane + all.shared;
    }
    return *whole_bytes_;
  }

  std::int64_t held_bytes() const {
    std::int64_t bytes = 0;
    for (int slot = 0; slot < std::ssize(used_); ++slot) {
      if (used_[slot] && !is_original(slot, options_)) bytes += bytes_of(input(slot));
    }
    return bytes;
  }

  // Each pass computes all that came before it again, so after a few it is cheaper to hold that, if there is room.
  std::int64_t hold_bytes() const {
    return schedule_.sweeps.size() >= most_passes_anew ? options_.memory_bytes / 8 : 0;
  }

  // Lower is better.
  auto rank_of(const Split& split) const {
    const Sweep& sweep = split.sweep;
    const bool read_again = inputs_used(split.rest.graph)[sweep.slot];
    const bool blocked = read_again && split.obstacle && !split.obstacle->takes_two_passes;
    const std::int64_t length = length_of(input(sweep.slot), sweep.axis());
    const bool coarse = bytes_of(input(sweep.slot)) / length > 4 * chunk_bytes || length < options_.workers;
    const bool serial = options_.workers > 1 && sweep.carries_state();
    return std::tuple(blocked, coarse, kept_bytes(sweep, true), read_again, serial, options_.chunk > 0 ? -length : 0);
  }

  bool is_worthwhile(const Split& split) {
    const Sweep& sweep = split.sweep;
    const Node& swept = input(sweep.slot);
    const bool read_again = inputs_used(split.rest.graph)[sweep.slot];
    const bool original = is_original(sweep.slot, options_);
    if (sweep.products.empty() || (read_again && original && !options_.inputs[sweep.slot].seeks)) return false;
    if (original && options_.chunk > 0 && length_of(swept, sweep.axis()) > options_.chunk) return true;
    if (options_.workers > 1 && (original || collected_.contains(sweep.slot))) return true;
    if (bytes_of(swept) > large_input_bytes && !read_again && kept_bytes(sweep, true) == 0) return true;
    return whole_bytes() > options_.memory_bytes;
  }

  std::vector<Split> candidates(int slot) {
    std::vector<Split> splits;
    int axes = input(slot).rank();
    if (is_original(slot, options_))
      axes = std::min(options_.inputs[slot].axes, options_.inputs[slot].seeks ? axes : 1);
    for (int axis = 0; axis < axes; ++axis) {
      if (length_of(input(slot), axis) < 2) continue;
      Split candidate = split(work_, slot, axis, options_, hold_bytes());
      if (!obstacle_) obstacle_ = candidate.obstacle;
      if (is_worthwhile(candidate)) splits.push_back(std::move(candidate));
    }
    std::stable_sort(splits.begin(), splits.end(),
                     [&](const Split& a, const Split& b) { return rank_of(a) < rank_of(b); });
    return splits;
  }

  bool add_sweep() {
    std::vector<int> slots;
    for (int slot = 0; slot < std::ssize(used_); ++slot) {
      if (used_[slot] && count_of(input(slot)) > 1) slots.push_back(slot);
    }
    std::stable_sort(slots.begin(), slots.end(), [&](int a, int b) { return count_of(input(a)) > count_of(input(b)); });
    least_.reset();
    for (const int slot : slots) {
      for (Split& candidate : candidates(slot)) {
        const std::int64_t share = ceil_div(length_of(input(slot), candidate.sweep.axis()), options_.workers);
        Schedule sized = plan_sweep(std::move(candidate.sweep), options_, share, held_bytes());
        if (sized.shortage) {
          if (!least_ || sized.shortage->needed_bytes < least_->needed_bytes) least_ = sized.shortage;
          continue;
        }
        for (const Product& product : sized.sweeps.front().sweep.products) {
          if (product.kind == Product::Kind::collection) collected_.insert(product.slot);
        }
        schedule_.sweeps.push_back(std::move(sized.sweeps.front()));
        work_ = std::move(candidate.rest);
        add_followers(schedule_.sweeps.back(), work_, options_);
        return true;
      }
    }
    return false;
  }

  void add_rest() {
    if (whole_bytes() > options_.memory_bytes) {
      const bool splits_better = least_ && least_->needed_bytes < whole_bytes();
      schedule_.shortage = splits_better ? least_ : Shortage{whole_bytes(), options_.memory_bytes};
      schedule_.shortage->obstacle = obstacle_;
    }
    schedule_.sweeps.push_back({all_at_once(work_), 1, 1, whole_bytes()});
    work_ = part_of(work_, Readiness::waiting);
  }

  Workload work_;
  const SplitOptions& options_;
  Schedule schedule_;
  std::set<int> collected_;

  // These describe the work that is left.
  std::vector<bool> used_;
  std::optional<std::int64_t> whole_bytes_;
  std::optional<Obstacle> obstacle_;
  std::optional<Shortage> least_;
};

}  // namespace

Split split(const Workload& work, int slot, int axis, const SplitOptions& options, std::int64_t hold_bytes) {
  return split(
      work, slot, axis,
      [&](int other, int along) {
        return !is_original(other, options) || (options.inputs[other].seeks && along < options.inputs[other].axes);
      },
      hold_bytes);
}

Schedule plan_sweep(Sweep sweep, const SplitOptions& options, std::int64_t longest_step, std::int64_t held_bytes) {
  std::int64_t held = (held_bytes + kept_bytes(sweep, false)) / options.processes;
  if (options.target.own_memory && held > options.host_bytes) return {{}, Shortage{held, options.host_bytes}};
  if (options.target.own_memory) held = 0;

  const std::int64_t phases = resampling_period(sweep);
  const std::int64_t shortest = std::min(phases, std::max<std::int64_t>(longest_step, 1));
  const auto in_periods = [&](std::int64_t step) {
    step = std::max(step, shortest);
    return step < sweep.period ? step : step / sweep.period * sweep.period;
  };
  const auto usual = static_cast<std::int64_t>(static_cast<double>(chunk_bytes) / bytes_per_index(sweep));
  std::int64_t step = in_periods(std::min(std::max({usual, 8 * sweep.history, sweep.period}), longest_step));
  if (options.chunk > 0) step = in_periods(std::max(std::min(options.chunk, longest_step), sweep.period));

  for (std::int64_t before = 0;; step = in_periods(step / 2)) {
    const Footprint size = measure(sweep, std::max(step, phases), options);
    const std::int64_t least = held + size.shared + size.each_lane;
    const std::int64_t spare_lanes = (options.memory_bytes - least) / std::max<std::int64_t>(size.each_lane, 1);
    const auto lanes = static_cast<int>(std::clamp<std::int64_t>(1 + spare_lanes, 1, most_lanes(options)));
    // Past some point, history and frames set a chunk's size, and a shorter step only repeats more work.
    const bool smallest = step <= shortest || (before > 0 && before - least < (before - held) / 16);
    if (least <= options.memory_bytes && (lanes >= std::min(3, most_lanes(options)) || smallest)) {
      return {{{std::move(sweep), step, lanes, least + (lanes - 1) * size.each_lane}}};
    }
    if (smallest) return {{}, Shortage{least, options.memory_bytes}};
    before = least;
  }
}

Schedule plan_sweeps(Workload work, const SplitOptions& options) { return Planner(std::move(work), options).plan(); }

}  // namespace wavefuse::core
