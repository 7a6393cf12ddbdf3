// Writes each convolution in other primitives: as a direct sum or by overlap-save, whichever costs less on the device.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ir/ops/convolve.hpp"
#include "ir/ops/views/slice.hpp"
#include "passes/lowering/fft_recipes.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

using std::int64_t;

// One axis of a convolution, and how overlap-save would cut it.
struct Line {
  int axis;
  int64_t samples;
  int64_t taps;
  int64_t results;      // that are computed
  int64_t first = 0;    // of them
  int64_t block = 0;    // points in a transform
  int64_t overlap = 0;  // of those, the first ones, which repeat the block before
  int64_t step = 0;     // samples from one block to the next
  int64_t blocks = 0;
  double cost = 0;  // of its transforms, for each of their points
  // With few results, the taps may be cut too. Each block then meets `step` of them, and the spectra are summed.
  bool sums_blocks = false;
};

// The part of each axis that is read, as far as slices straight after the node tell.
std::vector<Range> ranges_read(const Graph& graph, const std::vector<std::vector<NodeId>>& users, NodeId id) {
  std::vector<Range> ranges;
  for (const int64_t length : sizes_of(graph[id].shape)) ranges.push_back({0, length});
  const auto leaves = [&] {
    return contains(graph.outputs, id) || std::ranges::count(graph.carries, id, &Carry::next) > 0;
  };
  for (; users[id].size() == 1 && !leaves(); id = users[id].front()) {
    const Node& user = graph[users[id].front()];
    const auto* slice = user.as<op::Slice>();
    if (slice == nullptr || slice->step != 1) break;
    const int64_t begin = ranges[slice->axis].begin + slice->start.value();
    ranges[slice->axis] = {begin, begin + length_of(user, slice->axis)};
  }
  return ranges;
}

class Lowering {
 public:
  Lowering(Builder& builder, const Node& node, const std::vector<Range>& read, const Target& target)
      : builder_(builder), target_(target), node_(node), signal_(node.args[0]), taps_(node.args[1]) {
    const auto& convolve = *node.as<op::Convolve>();
    up_ = convolve.up;
    down_ = convolve.down;
    Axes axes = convolve.axes;
    std::sort(axes.rbegin(), axes.rend());  // so that splitting one axis does not move those still to come
    if (up_ == 1 && span(taps_, axes) > span(signal_, axes)) std::swap(signal_, taps_);
    for (const int axis : axes) {
      const int64_t samples = (length(signal_, axis) - 1) * up_ + 1;
      // Leaving out only a little would gain less than aligned blocks do.
      const Range all{0, length_of(node, axis)};
      const Range made = up_ == 1 && !read[axis].empty() && 4 * read[axis].size() <= 3 * all.size() ? read[axis] : all;
      lines_.push_back(cheapest_cut({axis, samples, length(taps_, axis), made.size(), made.begin}, axes.size()));
    }
  }

  NodeId result() {
    Node step = node_;
    step.args = {signal_, taps_};
    const double tap_parts = is_complex(builder_[signal_].dtype) ? part_count(builder_[taps_].dtype) : 1;
    const StepSupport support = target_.support({builder_.graph(), step});
    // Only a step that takes in the slices after it leaves their other results out.
    double step_cost = direct_cost() * tap_parts * target_.convolution.step_share;
    for (const Line& line : lines_) {
      if (support != StepSupport::fused)
        step_cost *= static_cast<double>(length_of(node_, line.axis)) / static_cast<double>(line.results);
    }
    if (support != StepSupport::none && step_cost < transform_cost()) return builder_.add(std::move(step));
    NodeId x = transform_cost() < direct_cost() ? overlap_save() : up_ == 1 ? direct() : polyphase();
    for (const Line& line : lines_) {
      const int64_t left_out = length_of(node_, line.axis) - line.results;
      if (left_out > 0) x = builder_.pad(x, line.axis, line.first, left_out - line.first);
    }
    return x;
  }

 private:
  int64_t length(NodeId x, int axis) const { return builder_[x].shape[axis].value(); }
  int64_t span(NodeId x, const Axes& axes) const {
    return std::accumulate(axes.begin(), axes.end(), int64_t{1},
                           [&](int64_t n, int axis) { return n * length(x, axis); });
  }

  // Costs count the multiply-adds of a short direct sum.
  double direct_cost() const {
    double results = 1;
    double terms = 1;
    for (const Line& line : lines_) {
      results *= static_cast<double>(line.results);
      terms *= static_cast<double>(ceil_div(line.taps, up_));
    }
    // Neighbouring results share fewer of their loads when they are further apart.
    return results * terms * std::clamp(static_cast<double>(down_) / static_cast<double>(up_), 1.0, 3.0);
  }

  double transform_cost() const {
    constexpr double setting_up = 1024;
    double points = 1;
    double each = 0;
    for (const Line& line : lines_) {
      points *= static_cast<double>(line.blocks) * static_cast<double>(line.block);
      each += line.cost;
    }
    return setting_up + points * each;
  }

  // A forward and an inverse transform, for each point. One that leaves the chip takes three passes over memory.
  double point_cost(int64_t block, std::size_t axis_count) const {
    const double levels = std::log2(static_cast<double>(block));
    const ConvolutionCosts& costs = target_.convolution;
    const int64_t on_chip = std::min(target_.tile_bytes / size_of(complex_type(node_.dtype)),
                                     axis_count > 1 ? costs.on_chip_area : costs.on_chip_points);
    const bool fits = levels * static_cast<double>(axis_count) <= std::log2(static_cast<double>(on_chip));
    return (costs.fixed + costs.per_level * levels) * (fits ? 1 : costs.off_chip_factor);
  }

  // Tries one block that holds everything, and each shorter power of two.
  Line cheapest_cut(Line line, std::size_t axis_count) const {
    const int64_t whole = line.samples + line.taps - 1;
    const int64_t span = (line.results - 1) * down_ + 1;
    // What wraps round in one block may fall on results that are left out.
    const int64_t least = std::max(whole - line.first * down_, line.first * down_ + span);
    line.block = whole == 1 ? 1 : 2 * next_smooth(ceil_div(least, 2));
    line.overlap = line.first * down_;
    line.step = line.results * down_;
    line.blocks = 1;
    line.cost = point_cost(line.block, axis_count);
    // The taps are transformed too, as one more block, but only forward.
    const int64_t group = may_pair() && lines_.empty() ? 2 : 1;
    const auto total = [&](const Line& cut) {
      const int64_t together = cut.blocks == 1 || cut.sums_blocks ? 1 : group;
      return (static_cast<double>(ceil_div(cut.blocks, together)) + 0.5) * static_cast<double>(together * cut.block) *
             cut.cost;
    };

    Line best = line;
    for (line.block = 32; line.block < whole; line.block *= 2) {
      // Blocks start on kept samples, and where that wastes little, on aligned ones.
      // The test divides, since the common multiple may not fit in 64 bits.
      const int64_t alignment = std::max<int64_t>(line.block / 128, 16);
      const int64_t kept = alignment / std::gcd(down_, alignment);
      const int64_t unit = kept <= line.block / 32 / down_ ? kept * down_ : down_;
      line.overlap = ceil_div(line.taps - 1, unit) * unit;
      line.step = floor_div(line.block - line.overlap, unit) * unit;
      if (line.step <= 0) continue;
      line.blocks = ceil_div(line.results * down_, line.step);
      line.cost = point_cost(line.block, axis_count);
      if (total(line) < total(best)) best = line;
    }
    line.sums_blocks = true;
    for (line.block = 32; axis_count == 1 && line.block < line.taps; line.block *= 2) {
      line.step = floor_div(line.block - span + 1, 16) * 16;
      if (line.step <= 0) continue;
      line.overlap = line.step - 1;
      line.blocks = ceil_div(line.taps, line.step);
      line.cost = point_cost(line.block, axis_count);
      if (total(line) < total(best)) best = line;
    }
    return best;
  }

  // `count` frames of the signal, of which the first starts `lead` zeros early, or that many samples late.
  NodeId frames(NodeId x, int axis, int64_t lead, int64_t size, int64_t hop, int64_t count) {
    if (lead < 0) x = builder_.slice(x, axis, -lead, length(x, axis) + lead);
    lead = std::max<int64_t>(lead, 0);
    const int64_t needed = (count - 1) * hop + size;
    const int64_t missing = needed - lead - length(x, axis);
    x = builder_.pad(x, axis, lead, std::max<int64_t>(missing, 0));
    if (missing < 0) x = builder_.slice(x, axis, 0, needed);
    return builder_.frame(x, axis, size, hop);
  }

  // Where each convolved axis's second half is, once all of them have been split in two.
  Axes inner_axes() const {
    Axes axes;
    for (auto line = lines_.rbegin(); line != lines_.rend(); ++line)
      axes.push_back(line->axis + 1 + static_cast<int>(axes.size()));
    return axes;
  }

  // Positions and steps mean nothing in here, and unequal ones would give warnings.
  NodeId product(NodeId samples, NodeId taps) {
    for (int axis = 0; axis < builder_[taps].rank(); ++axis) {
      if (builder_[taps].axes[axis].stated != 0) taps = builder_.with_axis(taps, axis, plain_axis());
    }
    return builder_.map(WF_MAP_MULTIPLY, {samples, taps});
  }

  NodeId direct() {
    for (const Line& line : lines_) {
      signal_ = frames(signal_, line.axis, line.taps - 1 - line.first * down_, line.taps, down_, line.results);
      taps_ = builder_.frame(builder_.slice(taps_, line.axis, line.taps - 1, line.taps, -1), line.axis, line.taps, 1);
    }
    Shape shape = node_.shape;
    for (const Line& line : lines_) shape[line.axis] = line.results;
    return builder_.reshape(builder_.reduce(product(signal_, taps_), ReduceOp::sum, inner_axes()), shape);
  }

  // Skips the zeros of upsampling. Results come in rounds of `phases`, each of which moves on by `hop` samples.
  NodeId polyphase() {
    const Line& line = lines_.front();
    const int64_t phases = std::min(up_ / std::gcd(up_, down_), line.results);
    const int64_t hop = down_ / std::gcd(up_, down_);
    const int64_t terms = ceil_div(line.taps, up_);
    const int64_t reach = (phases - 1) * down_ / up_ + terms;
    const NodeId rounds = frames(signal_, line.axis, terms - 1, reach, hop, ceil_div(line.results, phases));

    // The places are formulas, so that they count against the memory, and are not stored if they are many.
    const auto with = [&](int op, NodeId x, int64_t number) { return builder_.map(op, {x, builder_.length(number)}); };
    const NodeId position = with(WF_MAP_MULTIPLY, builder_.reshape(builder_.iota(phases), {phases, 1}), down_);
    const NodeId first = builder_.map(WF_MAP_FLOOR, {with(WF_MAP_DIVIDE, position, up_)});
    const NodeId sample_at = builder_.map(WF_MAP_ADD, {first, builder_.iota(terms)});
    const NodeId last_tap = with(WF_MAP_ADD, position, (terms - 1) * up_);
    const NodeId tap_at = builder_.map(WF_MAP_SUBTRACT, {last_tap, with(WF_MAP_MULTIPLY, sample_at, up_)});
    const NodeId samples = reach == terms ? builder_.frame(rounds, line.axis + 1, terms, 1)
                                          : builder_.gather(rounds, sample_at, line.axis + 1);
    const NodeId taps = builder_.gather(builder_.pad(taps_, line.axis, 0, terms * up_ - line.taps),
                                        builder_.reshape(tap_at, {1, phases, terms}), line.axis);
    const NodeId sums = builder_.reduce(product(samples, taps), ReduceOp::sum, {line.axis + 2});
    return builder_.slice(merge_with_next(builder_, merge_with_next(builder_, sums, line.axis + 1), line.axis),
                          line.axis, 0, line.results);
  }

  // Real taps filter two real blocks at once as the parts of one complex block, which is cheaper than the untangling
  // that a real transform needs. Both come from one signal, so a NaN never reaches another.
  bool may_pair() const { return !is_complex(node_.dtype) && target_.transforms.largest_radix; }

  // The last taps meet the first block.
  NodeId in_parts(NodeId taps, const Line& line) {
    taps = frames(taps, line.axis, 0, line.step, line.step, line.blocks);
    taps = builder_.slice(taps, line.axis, line.blocks - 1, line.blocks, -1);
    return builder_.pad(taps, line.axis + 1, 0, line.block - line.step);
  }

  NodeId overlap_save() {
    const bool in_pairs = may_pair() && lines_.front().blocks > 1 && !lines_.front().sums_blocks;
    const auto is_paired = [&](const Line& line) { return in_pairs && &line == &lines_.front(); };
    double points = 1;
    for (const Line& line : lines_) {
      if (up_ > 1)
        signal_ = merge_with_next(
            builder_, builder_.pad(builder_.frame(signal_, line.axis, 1, 1), line.axis + 1, 0, up_ - 1), line.axis);
      const int64_t lead = (line.sums_blocks ? line.blocks * line.step - 1 : line.overlap) - line.first * down_;
      signal_ = frames(signal_, line.axis, lead, line.block, line.step,
                       line.blocks + (is_paired(line) ? line.blocks % 2 : 0));
      if (is_paired(line)) signal_ = as_complex_pairs(builder_, signal_, line.axis);
      taps_ = line.sums_blocks ? in_parts(taps_, line) : frames(taps_, line.axis, 0, line.block, 1, 1);
      points *= static_cast<double>(line.block);
    }
    const bool real = !is_complex(node_.dtype) && !in_pairs;
    const Axes axes = inner_axes();
    const FftKind forward = real ? FftKind::real_forward : FftKind::forward;
    const NodeId response =
        builder_.fft(builder_.map(WF_MAP_MULTIPLY, {taps_, builder_.scalar(1 / points)}), forward, axes);
    NodeId x = product(builder_.fft(signal_, forward, axes), response);
    if (lines_.front().sums_blocks) x = builder_.reduce(x, ReduceOp::sum, {lines_.front().axis});
    x = builder_.fft(x, real ? FftKind::real_inverse : FftKind::inverse, axes, lines_.front().block);
    for (auto line = lines_.rbegin(); line != lines_.rend(); ++line) {
      x = builder_.slice(x, line->axis + 1, line->overlap, line->sums_blocks ? line->results : line->step / down_,
                         down_);
      x = builder_.slice(
          merge_with_next(builder_, is_paired(*line) ? as_real_samples(builder_, x, line->axis) : x, line->axis),
          line->axis, 0, line->results);
    }
    return x;
  }

  Builder& builder_;
  const Target& target_;
  Node node_;
  NodeId signal_;
  NodeId taps_;
  int64_t up_ = 1;
  int64_t down_ = 1;
  std::vector<Line> lines_;  // from the last axis to the first
};

}  // namespace

Graph lower_convolutions(const Graph& graph, const Target& target) {
  if (!has<op::Convolve>(graph)) return graph;
  const std::vector<std::vector<NodeId>> users = find_users(graph);
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    if (node.as<op::Convolve>() == nullptr) return builder.add(std::move(node));
    return Lowering(builder, node, ranges_read(graph, users, id), target).result();
  });
}

}  // namespace wavefuse::core
