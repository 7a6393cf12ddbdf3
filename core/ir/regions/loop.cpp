#include "ir/regions/loop.hpp"

#include "ir/ops/events/compact.hpp"
#include "ir/ops/events/excerpt.hpp"
#include "ir/ops/events/sift.hpp"
#include "ir/ops/views/reshape.hpp"

namespace wavefuse::core {
namespace {

// So few rounds are plain stages, which fuse with their neighbours and stream as those do.
constexpr std::int64_t fewest_rounds = 5;
// On a pipe a loop that reads across rows can only stream if it is written out.
constexpr std::int64_t most_nodes_on_a_pipe = 20'000;

bool broadcasts_to(const Shape& from, const Shape& to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(),
                    [](const Extent& a, const Extent& b) { return a == 1 || a == b || equal_when_long(a, b); });
}

// x, with all that is known of `like` but its type.
NodeId described_as(Builder& builder, NodeId x, Node like) {
  like.op = op::Reshape{};
  like.args = {x};
  like.regions.clear();
  like.dtype = builder[x].dtype;
  like.shape = builder[x].shape;
  like.stage = -1;
  return builder.add(std::move(like));
}

// A literal stays one, so that a first value of 0 does not make the loop's precision double.
NodeId in_type_of(Builder& builder, NodeId x, DType dtype, bool weak) {
  if (!weak) return builder.cast(x, dtype);
  return is_complex(dtype) && !is_complex(builder[x].dtype) ? builder.map(WF_MAP_COMPLEX, {x, builder.scalar(0.0)}) : x;
}

[[noreturn]] void reject_change(const Builder& builder, const std::string& name, NodeId before, NodeId after) {
  reject(fmt::format("{} starts a round as {}, and ends it as {}", name, describe(builder[before]),
                     describe(builder[after])),
         "a carried value keeps its shape: crop, pad or reshape it back before the round ends");
}

// Broadcasts and widens a first value to what a round gives. Says whether that was needed.
bool widen(Builder& builder, const std::string& name, NodeId& first, NodeId next) {
  const Node before = builder[first];
  const Node after = builder[builder.floating(next)];
  if (!broadcasts_to(before.shape, after.shape)) reject_change(builder, name, first, next);
  const bool weak = before.weak && after.weak;
  const bool wide = weak || (!before.weak && is_double(before.dtype)) || (!after.weak && is_double(after.dtype));
  const DType dtype = floating_type(is_complex(before.dtype) || is_complex(after.dtype), wide);
  const bool grows = !broadcasts_to(after.shape, before.shape);
  if (!grows && dtype == before.dtype && weak == before.weak) return false;
  first = in_type_of(builder, first, dtype, weak);
  if (grows) first = described_as(builder, builder.broadcast(first, after.shape), after);
  return true;
}

bool streams_only_written_out(const Node& loop) {
  const auto open = std::ranges::find_if_not(loop.shape, &Extent::known);
  if (open == loop.shape.end()) return false;
  Node typical = loop;
  const Graph& body = *(typical.regions[0] = std::make_shared<Graph>(bind_length(*loop.regions[0], distant_length)));
  typical.shape = body[body.outputs[0]].shape;
  return !find_row_axes(typical, static_cast<int>(open - loop.shape.begin()));
}

std::vector<NodeId> run_rounds(Builder& builder, const op::Repeat& op, const Region& region,
                               const std::vector<NodeId>& first) {
  const bool is_plain = op.stop < 0 && op.carried == std::ssize(region.body->outputs);
  const bool fits_pipe = op.times <= most_nodes_on_a_pipe / std::ssize(region.body->nodes);
  const bool written_out =
      is_plain &&
      (op.times < fewest_rounds ||
       (fits_pipe && streams_only_written_out({.shape = builder[first[0]].shape, .regions = {region.body}})));
  return written_out ? write_out(builder, region, first, op.times) : add_repeat(builder, op, region, first);
}

class LoopBuilder {
 public:
  LoopBuilder(Builder& builder, Loop loop) : builder_(builder), loop_(std::move(loop)) {}

  LoopResults build() && {
    settle_types();
    const std::size_t own = first_.size();
    for (const NodeId value : round_.kept) kept_.push_back(carry_out(value));
    const Dependence counts(builder_.graph(), {iteration_});
    const bool is_counted = round_.until || std::ranges::any_of(next_, std::cref(counts));
    const int counter = is_counted ? carry(builder_.scalar(0.0), iteration_, plus_one(iteration_)) : -1;
    op::Repeat op{loop_.times};
    if (round_.until) {
      op.stop = carry_out(as_flag(*round_.until));
      op.limit = loop_.times;
    }
    op.carried = static_cast<int>(first_.size());

    const Region region = extract_region(builder_.graph(), parameters_, next_);
    check_no_events(*region.body);
    LoopResults results;
    if (!kept_.empty()) results.kept = keep_rounds(op, region);
    const std::vector<NodeId> last = run_rounds(builder_, op, region, first_);
    for (std::size_t i = 0; i < own; i++) {
      results.last.push_back(loop_.times == 0 ? first_[i] : described_as(builder_, last[i], builder_[next_[i]]));
    }
    results.count = builder_.cast(round_.until ? last[counter] : builder_.length(loop_.times), DType::int64);
    return results;
  }

 private:
  NodeId plus_one(NodeId x) { return builder_.map(WF_MAP_ADD, {x, builder_.scalar(1.0)}); }

  void settle_types() {
    for (const NodeId value : loop_.first) first_.push_back(builder_.floating(value));
    // A type may pass from one value to the next in each round.
    for (std::size_t attempt = 0;; attempt++) {
      parameters_.clear();
      for (const NodeId value : first_) parameters_.push_back(parameter_like(builder_, value));
      iteration_ = parameter_like(builder_, builder_.scalar(0.0));
      round_ = loop_.round(parameters_, iteration_);
      bool changed = false;
      for (std::size_t i = 0; i < first_.size(); i++) {
        if (!widen(builder_, loop_.names[i], first_[i], round_.next[i])) continue;
        if (attempt > first_.size() + 1) reject_change(builder_, loop_.names[i], parameters_[i], round_.next[i]);
        changed = true;
      }
      if (!changed) break;
    }
    for (std::size_t i = 0; i < first_.size(); i++) {
      next_.push_back(in_type_of(builder_, round_.next[i], builder_[first_[i]].dtype, builder_[first_[i]].weak));
    }
  }

  void check_no_events(const Graph& body) const {
    for (const Node& node : body.nodes) {
      if (node.as<op::Compact>() == nullptr && node.as<op::Sift>() == nullptr && node.as<op::Excerpt>() == nullptr)
        continue;
      throw Error(Fault::input, "a loop cannot find or cut out events in each round",
                  "do that before or after the loop",
                  node.stage < 0 ? Location() : builder_.graph().stages[node.stage].location);
    }
  }

  int carry(NodeId first, NodeId parameter, NodeId next) {
    first_.push_back(first);
    parameters_.push_back(parameter);
    next_.push_back(next);
    return static_cast<int>(next_.size()) - 1;
  }

  // The position among the carried values of one that is wanted after the round.
  int carry_out(NodeId value) {
    if (const auto found = std::ranges::find(next_, value); found != next_.end())
      return static_cast<int>(found - next_.begin());
    const Node like = builder_[value];
    const NodeId zeros = builder_.zeros(like.dtype, like.shape);
    return carry(zeros, parameter_like(builder_, zeros), value);
  }

  NodeId as_flag(NodeId until) {
    check_until(builder_[until]);
    return builder_.reshape(builder_.cast(until, DType::float64), {});
  }

  // Runs all whole groups of `every` rounds, and leaves in `op` and `first_` what remains.
  std::vector<NodeId> keep_rounds(op::Repeat& op, const Region& region) {
    const Region groups = region_of(builder_, first_, [&](const std::vector<NodeId>& carried) {
      std::vector<NodeId> outputs = run_rounds(builder_, {loop_.every, op.carried, op.stop}, region, carried);
      for (const int position : kept_) outputs.push_back(outputs[position]);
      return outputs;
    });
    const std::vector<NodeId> results = add_repeat(builder_, {op.times / loop_.every, op.carried}, groups, first_);
    op.times %= loop_.every;
    first_.assign(results.begin(), results.begin() + op.carried);
    std::vector<NodeId> stacks;
    for (std::size_t i = 0; i < kept_.size(); i++) {
      Node like = builder_[round_.kept[i]];
      like.axes.insert(like.axes.begin(), plain_axis());
      stacks.push_back(described_as(builder_, results[op.carried + i], std::move(like)));
    }
    return stacks;
  }

  Builder& builder_;
  Loop loop_;
  LoopRound round_;
  NodeId iteration_ = -1;
  // For each carried value: the loop's own, and then those that are added here.
  std::vector<NodeId> first_;
  std::vector<NodeId> parameters_;
  std::vector<NodeId> next_;
  std::vector<int> kept_;
};

}  // namespace

void check_until(const Node& until) {
  if (element_count(until.shape) == 1 && !is_complex(until.dtype)) return;
  reject(fmt::format("'until' must be one real number, not {}", describe(until)),
         "reduce it first, as in 'reduce: {op: max, as: largest}', and then write 'until: largest < 1e-6'");
}

LoopResults build_loop(Builder& builder, Loop loop) {
  if (loop.times < 0 || loop.every < 1 || loop.first.empty())
    reject("a loop needs a count from 0, and a value to carry");
  return LoopBuilder(builder, std::move(loop)).build();
}

std::vector<NodeId> add_repeat(Builder& builder, const op::Repeat& op, const Region& region,
                               std::vector<NodeId> first) {
  first.insert(first.end(), region.captured.begin(), region.captured.end());
  return builder.results(builder.add(builder.inferred({.op = op, .args = std::move(first), .regions = {region.body}})));
}

std::vector<NodeId> write_out(Builder& builder, const Region& region, std::vector<NodeId> carried, std::int64_t times) {
  for (; times > 0; times--) {
    carried.insert(carried.end(), region.captured.begin(), region.captured.end());
    carried = builder.insert(*region.body, carried);
  }
  return carried;
}

Region region_of(Builder& builder, const std::vector<NodeId>& first,
                 const std::function<std::vector<NodeId>(const std::vector<NodeId>&)>& describe) {
  std::vector<NodeId> parameters;
  parameters.reserve(first.size());
  for (const NodeId value : first) parameters.push_back(parameter_like(builder, value));
  const std::vector<NodeId> outputs = describe(parameters);
  return extract_region(builder.graph(), parameters, outputs);
}

}  // namespace wavefuse::core
