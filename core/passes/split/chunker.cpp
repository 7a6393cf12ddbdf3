#include "passes/split/chunker.hpp"

#include <limits>
#include <tuple>

#include "passes/rewrite.hpp"

namespace wavefuse::core {

Chunker::Chunker(const Sweep& sweep, std::int64_t step)
    : sweep_(sweep),
      graph_(sweep.typical),
      step_(step),
      first_step_(step),
      open_(sweep.symbols() != 0),
      at_{.done = std::vector<std::int64_t>(sweep.products.size())} {
  // Until the filters' history has gone by, every short chunk would need a plan of its own.
  if (step < sweep.history) first_step_ += ceil_div(sweep.history, sweep.period) * sweep.period;
}

std::int64_t Chunker::length(const Product& product) const {
  return product.axis == whole_array ? 1 : length_of(graph_[sources_of(graph_, product).front()], product.axis);
}

bool Chunker::finished() const {
  for (std::size_t i = 0; i < at_.done.size(); ++i) {
    if (at_.done[i] < length(sweep_.products[i])) return false;
  }
  return true;
}

std::int64_t Chunker::next_position() const {
  if (at_.position == 0) return first_step_;
  return at_.behind ? at_.position : at_.position + step_;
}

void Chunker::end_at(std::int64_t length) {
  check_open_lengths(sweep_.graph, length, sweep_.symbols());
  graph_ = bind_length(sweep_.graph, length);
  open_ = false;
  ahead_.reset();
}

std::vector<std::int64_t> Chunker::find_ready() const {
  std::vector<std::int64_t> ready(graph_.nodes.size(), std::numeric_limits<std::int64_t>::max());
  for (NodeId id = 0; id < std::ssize(ready); ++id) {
    const Flow& flow = sweep_.flows[id];
    if (!flow.streams()) continue;
    const std::vector<NodeId>& args = graph_[id].args;
    // On an open axis, only what would exist if the input ended here.
    std::int64_t count =
        open_ ? sweep_.graph[id].shape[flow.axis].value_at(at_.position) : length_of(graph_[id], flow.axis);
    if (std::none_of(args.begin(), args.end(), [&](NodeId arg) { return sweep_.flows[arg].streams(); })) {
      count = std::min(count, at_.position * flow.indices / flow.period);
    }
    const Links links = usable_links(sweep_, id, flow.axis).value_or(Links());
    for (std::size_t i = 0; i < links.size(); ++i) {
      const std::optional<Link>& link = links[i];
      if (link && ready[args[i]] < length_of(graph_[args[i]], link->axis))
        count = std::min(count, link->ready(ready[args[i]]));
    }
    ready[id] = std::max<std::int64_t>(count, 0);
  }
  return ready;
}

// Padding, and the end of one part of a concatenation, make a great deal ready at once.
std::int64_t Chunker::most_at_once(const Product& product) const {
  constexpr std::int64_t small_bytes = 64 << 10;
  std::int64_t most = 1;
  for (const NodeId source : sources_of(graph_, product)) {
    const Flow& flow = sweep_.flows[source];
    if (!flow.streams() || count_of(graph_[source]) == 0) continue;
    const std::int64_t index_bytes = bytes_of(graph_[source]) / length(product);
    most = std::max(ceil_div((step_ + 2 * sweep_.history) * flow.indices, flow.period), small_bytes / index_bytes);
  }
  return most;
}

std::optional<Chunk> Chunker::next(std::int64_t position) {
  if (std::optional<Ahead> ahead = std::exchange(ahead_, std::nullopt); ahead && ahead->progress.position == position) {
    at_ = std::move(ahead->progress);
    return std::move(ahead->chunk);
  }
  const std::int64_t step = position - std::exchange(at_.position, position);
  at_.steady = std::exchange(at_.last_step, step) == step;
  if (open_ && at_.position > assumed_length_ / 2)
    graph_ = bind_length(sweep_.graph, assumed_length_ = 4 * at_.position);

  const std::vector<std::int64_t> ready = find_ready();
  std::vector<Range> now;
  std::vector<Range> later;
  at_.behind = false;
  for (std::size_t i = 0; i < at_.done.size(); ++i) {
    const Product& product = sweep_.products[i];
    std::int64_t possible = length(product);
    for (const NodeId source : sources_of(graph_, product)) possible = std::min(possible, ready[source]);
    const std::int64_t end = std::clamp(possible, at_.done[i], at_.done[i] + most_at_once(product));
    at_.behind = at_.behind || end < possible;
    now.push_back({std::exchange(at_.done[i], end), end});
    later.push_back({end, length(product)});
  }

  // A scan leaves its state at the first index that a later chunk needs, or else as far on as it can get.
  const std::map<NodeId, std::int64_t> previous = at_.checkpoints;
  at_.future = find_needs(sweep_, graph_, later, [&](NodeId scan, Range needed) {
    std::int64_t& checkpoint = at_.checkpoints[scan];
    if (needed.empty()) return Range{};
    const Flow& flow = sweep_.flows[scan];
    const std::int64_t reach = checkpoint + ceil_div(2 * (first_step_ + sweep_.history) * flow.indices, flow.period);
    const std::int64_t possible = std::min(needed.begin, ready[scan]);
    at_.behind = at_.behind || reach < possible;
    checkpoint = std::clamp(possible, checkpoint, reach);
    return Range{checkpoint, needed.end};
  });
  const std::vector<Need> needs = find_needs(sweep_, graph_, now, [&](NodeId scan, Range needed) {
    const std::int64_t start = previous.contains(scan) ? previous.at(scan) : 0;
    return Range{start, std::max(needed.end, at_.checkpoints.at(scan))};
  });

  Chunk chunk = make_chunk(sweep_, graph_, now, needs, at_.checkpoints);
  return chunk.outputs.empty() && chunk.graph.carries.empty() ? std::nullopt : std::optional(std::move(chunk));
}

void Chunker::look_ahead() {
  if (!open_ || !at_.steady || at_.behind) return;
  Progress now = at_;
  std::optional<Chunk> chunk = next(at_.position + at_.last_step);
  ahead_ = {std::exchange(at_, std::move(now)), std::move(chunk)};
}

bool Chunker::stands_with(const Chunker& other) const {
  for (int slot = 0; slot < std::ssize(graph_.inputs); ++slot) {
    const bool streams = sweep_.flows[graph_.inputs[slot]].streams();
    if (streams != other.sweep_.flows[other.graph_.inputs[slot]].streams()) return false;
    if (streams && first_needed(slot) != other.first_needed(slot)) return false;
  }
  const auto place = [](const auto& checkpoint) { return checkpoint.second; };
  return at_.done == other.at_.done && std::ranges::equal(at_.checkpoints, other.at_.checkpoints, {}, place, place);
}

std::map<NodeId, NodeId> Chunker::resume_from(const Chunker& other) {
  std::map<NodeId, NodeId> states;
  NodeId own = -1;
  for (NodeId id = 0; id < std::ssize(other.graph_.nodes); ++id) {
    if (!other.sweep_.carries_state(id)) continue;
    while (!sweep_.carries_state(++own)) continue;
    states[id] = own;
  }
  for (const auto& [id, place] : other.at_.checkpoints) at_.checkpoints[states.at(id)] = place;
  std::tie(at_.position, at_.behind, at_.done) = std::tie(other.at_.position, other.at_.behind, other.at_.done);
  return states;
}

std::int64_t Chunker::first_needed(int slot) const {
  const NodeId input = graph_.inputs[slot];
  if (at_.future.empty()) return 0;
  const Need& need = at_.future[input];
  return need.empty() ? length_of(graph_[input], sweep_.flows[input].axis) : need.begin()->second.begin;
}

}  // namespace wavefuse::core
