#include "passes/split/plan_spread.hpp"

#include "ir/ops/fft.hpp"
#include "ir/ops/input.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

// In Workload::output_slots, the value that becomes the transform's data.
constexpr int to_transform = -1;

struct TransformPair {
  NodeId forward = -1;
  NodeId inverse = -1;
};

std::optional<TransformPair> find_transforms(const Graph& graph) {
  std::vector<NodeId> found;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const auto* fft = graph[id].as<op::Fft>();
    if (fft == nullptr || graph[id].rank() < 2 || std::ssize(fft->axes) != graph[id].rank()) continue;
    if (is_real(fft->kind) && fft->axes.back() != graph[id].rank() - 1) return std::nullopt;
    found.push_back(id);
  }
  if (found.empty() || found.size() > 2) return std::nullopt;
  const Node& signal = graph[graph[found[0]].args[0]];
  const FftKind kind = graph[found[0]].as<op::Fft>()->kind;
  if (kind != FftKind::forward && kind != FftKind::real_forward) return std::nullopt;
  if (found.size() == 1) return TransformPair{found[0]};
  const Node& back = graph[found[1]];
  const bool undoes = back.as<op::Fft>()->kind == (kind == FftKind::forward ? FftKind::inverse : FftKind::real_inverse);
  if (!undoes || back.shape != signal.shape || back.dtype != signal.dtype) return std::nullopt;
  return TransformPair{found[0], found[1]};
}

class SpreadPlanner {
 public:
  SpreadPlanner(const Workload& work, const SplitOptions& options)
      : work_{without_unused(work.graph), work.output_slots},
        options_(options),
        spectrum_slot_(static_cast<int>(work.graph.inputs.size())) {}

  std::optional<SpreadPlan> plan() && {
    const auto transforms = find_transforms(work_.graph);
    if (!transforms) return std::nullopt;
    const Node spectrum = work_.graph[transforms->forward];
    const Node signal = work_.graph[spectrum.args[0]];
    const SpreadShape shape{sizes_of(signal.shape), !is_complex(signal.dtype), is_double(signal.dtype)};
    // The data, a work area for each direction, and a stage's result and intermediates.
    const bool fits = 5 * bytes_of(spectrum) / options_.workers <= options_.memory_bytes;
    if (!fits || std::min(shape.sizes[0], length_of(spectrum, 1)) < options_.workers) return std::nullopt;
    padding_ = shape.real ? 2 * spectrum.shape.back().value() - shape.sizes.back() : 0;

    std::optional<SharedSweep> before = plan_before(spectrum.args[0]);
    cut_out(*transforms);
    std::optional<SharedSweep> between = plan_reader(spectrum_slot_, 1);
    if (!before || !between) return std::nullopt;
    SpreadPlan result{shape, std::move(*before), std::move(*between)};
    if (transforms->inverse >= 0 && !(result.after = plan_reader(spectrum_slot_ + 1, 0))) return std::nullopt;
    result.rest = plan_sweeps(std::move(work_), options_);
    return result.rest.shortage ? std::nullopt : std::optional(std::move(result));
  }

 private:
  Split split_along(const Workload& work, int slot, int axis) const {
    return split(work, slot, axis, [&](int other, int along) { return can_read(other, along); });
  }

  bool can_read(int slot, int axis) const {
    return slot < spectrum_slot_ && options_.inputs[slot].seeks && axis < options_.inputs[slot].axes;
  }

  std::optional<SharedSweep> plan_before(NodeId signal) const {
    Workload work{work_.graph, {to_transform}};
    work.graph.outputs = {padding_ == 0 ? signal : Builder(work.graph).pad(signal, -1, 0, padding_)};
    for (int slot = 0; slot < spectrum_slot_; ++slot) {
      for (int axis = 0; can_read(slot, axis); ++axis) {
        Split candidate = split_along(work, slot, axis);
        if (!candidate.rest.output_slots.empty()) continue;
        if (auto shared = share_out(std::move(candidate.sweep), 0, -1)) return shared;
      }
    }
    return std::nullopt;
  }

  // The transforms' results become inputs, and the inverse's argument the last output.
  void cut_out(TransformPair transforms) {
    std::vector<NodeId> inputs;
    if (transforms.inverse >= 0) {
      work_.graph.outputs.push_back(work_.graph[transforms.inverse].args[0]);
      work_.output_slots.push_back(to_transform);
    }
    const auto as_input = [&](Builder& builder, Node node, int slot, std::int64_t padding) {
      const Extent length = node.shape.back();
      node.op = op::Input{slot};
      node.args.clear();
      node.shape.back() = length + padding;
      inputs.push_back(builder.add(std::move(node)));
      return padding == 0 ? inputs.back() : builder.slice(inputs.back(), -1, 0, length);
    };
    work_.graph = rewrite(work_.graph, [&](Builder& builder, Node node, NodeId id) {
      if (id == transforms.forward) return as_input(builder, std::move(node), spectrum_slot_, 0);
      if (id == transforms.inverse) return as_input(builder, std::move(node), spectrum_slot_ + 1, padding_);
      return builder.add(std::move(node));
    });
    cut_count_ = static_cast<int>(inputs.size());
    work_.graph.inputs.insert(work_.graph.inputs.end(), inputs.begin(), inputs.end());
  }

  // All that reads the transform's data must be done in this one sweep, since the next transform overwrites it.
  std::optional<SharedSweep> plan_reader(int slot, int axis) {
    Split parts = split_along(work_, slot, axis);
    const std::vector<int>& left = parts.rest.output_slots;
    if (inputs_used(parts.rest.graph)[slot] || std::count(left.begin(), left.end(), to_transform) != 0)
      return std::nullopt;
    work_ = std::move(parts.rest);
    return share_out(std::move(parts.sweep), axis, slot);
  }

  std::optional<SharedSweep> share_out(Sweep sweep, int axis, int shared_slot) const {
    if (sweep.products.empty() || sweep.carries_state()) return std::nullopt;
    const Graph& graph = sweep.typical;
    const bool fills = sweep.products.back().slot == to_transform;
    if (fills && sweep.products.back().axis != axis) return std::nullopt;

    std::vector<Chunk> chunks;
    for (int gpu = 0; gpu < options_.workers; ++gpu) {
      const auto share_of = [&](NodeId id, int along) {
        const std::int64_t length = length_of(graph[id], along);
        return Range{share_start(length, gpu, options_.workers), share_start(length, gpu + 1, options_.workers)};
      };
      std::vector<Range> ranges;
      for (const Product& product : sweep.products)
        ranges.push_back(share_of(sources_of(graph, product).front(), product.axis));
      Chunk& chunk = chunks.emplace_back(make_chunk(sweep, graph, ranges, find_needs(sweep, graph, ranges, {}), {}));
      if (chunk.outputs.empty()) return std::nullopt;
      if (fills) chunk.outputs.back().product = Chunk::Output::to_share;
      for (Chunk::Input& input : chunk.inputs) {
        if (input.id < spectrum_slot_ || input.id >= spectrum_slot_ + cut_count_) continue;
        if (input.id != shared_slot || input.range != share_of(graph.inputs[shared_slot], axis)) return std::nullopt;
        input.kind = Chunk::Input::Kind::share;
      }
    }
    if (fills) sweep.products.pop_back();
    return SharedSweep{std::move(sweep), std::move(chunks)};
  }

  Workload work_;
  const SplitOptions& options_;
  int spectrum_slot_;  // the inverse's result takes the next
  int cut_count_ = 0;
  std::int64_t padding_ = 0;
};

}  // namespace

std::optional<SpreadPlan> plan_spread(const Workload& work, const SplitOptions& options) {
  return SpreadPlanner(work, options).plan();
}

}  // namespace wavefuse::core
