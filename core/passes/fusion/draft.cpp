#include "passes/fusion/draft.hpp"

#include <algorithm>
#include <bit>

#include "ir/ops/fft.hpp"
#include "ir/ops/reduce.hpp"
#include "passes/fusion/inliner.hpp"
#include "passes/fusion/stretch.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

constexpr std::size_t most_phases = 8;
constexpr int most_splits = 8;
constexpr std::int64_t most_neighbours = 8;  // rows that one result reads

// A clamp only keeps a read in bounds while a Select discards its result, so it can go if the tile is large enough.
Index without_needless_clamp(const Index& index, std::int64_t extent) {
  if (index.terms().size() != 1 || index.terms()[0].atom.kind != Atom::Kind::clamp) return index;
  const Index free = *index.terms()[0].atom.operand * index.terms()[0].coefficient + index.constant();
  return lies_within(free, extent) == true ? free : index;
}

}  // namespace

Index Storage::offset_of(const Indices& at) const {
  Index offset;
  for (std::size_t i = 0; i < strides.size(); i++) offset = offset + at[i] * strides[i];
  return offset;
}

Draft::Draft(const Graph& graph, NodeId root, bool accumulate) : graph_(&graph), root_(root) {
  for (const std::int64_t size : sizes_of(graph[root].shape)) {
    const Variable variable = new_variable(size);
    at_.emplace_back(variable);
    if (size > 1) batch_.push_back(variable);
  }
  if (accumulate) serial_ = new_variable(graph[graph[root].args[0]].shape[graph[root].op->phase_axes()[0]].value());
}

Kernel Draft::lower(const Memory& memory, const Storage& destination, std::set<StageId>& stages, Accesses& pending,
                    NodeId first) const {
  const Graph& graph = *graph_;
  const Inliner::Source source = [&](NodeId id, const Indices& at) -> std::optional<Instruction> {
    const Node& node = graph[id];
    const auto member = std::find_if(members_.begin(), members_.end(), [&](const Member& m) { return m.node == id; });
    if (member != members_.end()) {
      code::Read read{static_cast<int>(member - members_.begin()), {}};
      for (std::size_t i = 0; i < member->axes.size(); i++) {
        const int axis = member->from[i];
        if (const auto start = member->starts.find(axis); start != member->starts.end()) {
          read.at.push_back(without_clamp_to(at[axis], node.shape[axis].value()) - start->second);
        } else {
          read.at.push_back(axis < 0 ? Index(member->axes[i])
                                     : without_needless_clamp(at[axis], node.shape[axis].value()));
        }
      }
      return Instruction{std::move(read), node.dtype, node.stage};
    }
    if (const auto storage = id == root_ ? std::nullopt : memory(id)) {
      return Instruction{code::Load{storage->buffer, storage->offset_of(at)}, node.dtype, node.stage};
    }
    if (id < first) return Instruction{code::Load{-1 - id, {}}, node.dtype, node.stage};
    if (!is_phase(node)) return std::nullopt;
    pending[id].push_back(at);
    return Instruction{code::Load{-1 - id, flatten(at, sizes_of(node.shape))}, node.dtype, node.stage};
  };

  Kernel kernel{batch_};
  for (const Member& member : members_) {
    const Node& node = graph[member.node];
    Inliner inliner(graph, source, stages);
    const ValueId value = inliner.element(node.args[0], member.at);
    Phase phase{member.axes, inliner.program(), value, Reduction{ReduceOp::sum, member.over}, node.stage};
    if (const auto* fft = node.as<op::Fft>()) {
      const NodeId signal = fft->kind == FftKind::real_forward ? node.args[0] : member.node;
      Transform transform{fft->kind, {}, graph[signal].shape[fft->axes.back()].value()};
      for (const int axis : fft->axes) {
        transform.axes.push_back(
            static_cast<int>(std::find(member.from.begin(), member.from.end(), axis) - member.from.begin()));
      }
      phase.work = std::move(transform);
    } else {
      std::get<Reduction>(phase.work).op = node.as<op::Reduce>()->op;
    }
    if (node.stage >= 0) stages.insert(node.stage);
    kernel.phases.push_back(std::move(phase));
  }

  Inliner inliner(graph, source, stages);
  Indices at = at_;
  if (serial_) {
    at[graph[root_].op->phase_axes()[0]] = *serial_;
    kernel.accumulation = {graph[root_].as<op::Reduce>()->op, *serial_};
    if (graph[root_].stage >= 0) stages.insert(graph[root_].stage);
  }
  const ValueId value = inliner.element(serial_ ? graph[root_].args[0] : root_, at);
  kernel.sink = {sink_axes_, guards_, inliner.program(), destination.buffer, {{destination.offset_of(at_), value}}};
  return kernel;
}

Kernel Draft::finish(const Memory& memory, const Storage& destination, std::set<StageId>& stages) const {
  Accesses pending;
  return lower(memory, destination, stages, pending, 0);
}

std::vector<Indices> Draft::accesses_of(NodeId node, const Memory& memory) const {
  std::set<StageId> stages;
  Accesses pending;
  lower(memory, {}, stages, pending, node);
  return pending[node];
}

// After a reshape, one loop of the sink runs over several of the phase's axes. Splits it to match them.
bool Draft::split_a_loop(const std::vector<Indices>& accesses) {
  std::optional<Atom> division;
  const auto look = [&](const Atom& atom) {
    if (division || atom.kind != Atom::Kind::quotient || atom.operand->terms().size() != 1) return;
    const auto& [inner, coefficient] = atom.operand->terms()[0];
    if (inner.kind == Atom::Kind::variable && coefficient == 1 && contains(batch_, Variable{inner.id, inner.high + 1}))
      division = atom;
  };
  for (const Index& index : accesses.front()) for_each_atom(index, look);
  if (!division) return false;

  const Atom& loop = division->operand->terms()[0].atom;
  const Variable whole{loop.id, loop.high + 1};
  const std::int64_t shift = division->operand->constant();
  const Variable high = new_variable(ceil_div(whole.extent + shift, division->divisor));
  const Variable low = new_variable(division->divisor);
  const Index joined = Index(high) * low.extent + low - shift;
  replace_loop(whole, joined, {high, low});
  if (high.extent * low.extent != whole.extent) guards_.push_back({joined, whole.extent});
  return true;
}

void Draft::replace_loop(Variable whole, const Index& joined, const Variables& parts) {
  for (Index& index : at_) index = substitute(index, whole, joined);
  for (Guard& guard : guards_) guard.index = substitute(guard.index, whole, joined);
  for (Member& member : members_) {
    for (Index& index : member.at) index = substitute(index, whole, joined);
  }
  batch_.insert(batch_.erase(std::ranges::find(batch_, whole)), parts.begin(), parts.end());
}

// If one batch loop steps from row to row of a transform, and reads a few at a time, moves a stretch of it on chip.
bool Draft::slide_along_rows(const Node& node, const std::vector<Indices>& accesses, const TileBudget& budget) {
  if (slides_ || serial_ || node.as<op::Fft>() == nullptr) return false;
  std::int64_t row_bytes = size_of(node.dtype);
  for (const int axis : node.op->phase_axes()) row_bytes *= length_of(node, axis);
  for (int axis = 0; axis < node.rank(); axis++) {
    const auto read = stretch_of(accesses, axis, length_of(node, axis), batch_);
    if (contains(node.op->phase_axes(), axis) || !read || read->count < 2 || read->count > most_neighbours) continue;
    const auto loop = std::ranges::find_if(batch_, [&](Variable each) { return (read->start - each).is_constant(); });
    const auto shared = static_cast<std::uint64_t>(read->count - 1);
    const auto rows = std::min(std::bit_ceil(5 * shared), std::bit_floor<std::uint64_t>(budget.most / row_bytes));
    const std::int64_t results = static_cast<std::int64_t>(rows) - (read->count - 1);
    if (loop == batch_.end() || results < 1 || loop->extent < results) continue;

    // The last stretch is moved back to end with the loop, and stores only what is new.
    const Variable whole = *loop;
    const Variable high = new_variable(ceil_div(whole.extent, results));
    const Variable low = new_variable(results);
    const Index joined = clamp(Index(high) * results, 0, whole.extent - results) + low;
    replace_loop(whole, joined, {high, low});
    if (whole.extent % results != 0) guards_.push_back({joined - Index(high) * results, results});
    move_on_chip(low);
    return slides_ = true;
  }
  return false;
}

void Draft::move_on_chip(Variable variable) {
  std::erase(batch_, variable);
  sink_axes_.insert(sink_axes_.begin(), variable);
  for (Member& member : members_) {
    member.axes.insert(member.axes.begin(), variable);
    member.from.insert(member.from.begin(), -1);
  }
}

// Returns which of the node's axes a batch row fixes, to one index or a stretch, and moves on chip every loop that it
// cannot leave outside.
std::vector<bool> Draft::settle_batch(const Node& node, const std::vector<Indices>& accesses) {
  const auto is_fixed = [&](int axis) {
    const Index& index = accesses.front()[axis];
    bool fixed = !contains(node.op->phase_axes(), axis);
    if (fixed && slides_ && stretch_of(accesses, axis, length_of(node, axis), batch_)) return true;
    for (const Indices& access : accesses) fixed = fixed && access[axis] == index;
    for_each_atom(index, [&](const Atom& atom) {
      const Variable variable{atom.id, atom.high + 1};
      if (!atom.operand)
        fixed = fixed && atom.kind == Atom::Kind::variable && (contains(batch_, variable) || serial_ == variable);
    });
    return fixed;
  };
  std::vector<bool> outer(node.rank());
  const auto must_move = [&](Variable variable) {
    bool selects_row = false;
    for (int axis = 0; axis < node.rank(); axis++) {
      const auto uses = [&](const Indices& access) { return depends_on(access[axis], variable); };
      if (std::none_of(accesses.begin(), accesses.end(), uses)) continue;
      if (!outer[axis]) return true;
      selects_row = true;
    }
    return !selects_row;
  };
  while (true) {
    for (int axis = 0; axis < node.rank(); axis++) outer[axis] = is_fixed(axis);
    const auto loop = std::find_if(batch_.rbegin(), batch_.rend(), must_move);
    if (loop == batch_.rend()) return outer;
    move_on_chip(*loop);
  }
}

void Draft::add_member(NodeId id, const std::vector<Indices>& accesses, const std::vector<bool>& outer) {
  const Node& node = (*graph_)[id];
  const Sizes sizes = sizes_of((*graph_)[node.args[0]].shape);
  Member member{id};
  for (int axis = 0; axis < node.rank(); axis++) {
    const auto stretch = outer[axis] && slides_ ? stretch_of(accesses, axis, sizes[axis], batch_) : std::nullopt;
    // The sink's guards do not cover the phases, so a row past the end repeats the last one.
    if (outer[axis] && (!stretch || stretch->count == 1)) {
      member.at.push_back(clamp(accesses.front()[axis], 0, sizes[axis] - 1));
      continue;
    }
    const Variable variable = new_variable(stretch ? stretch->count : sizes[axis]);
    member.at.push_back(stretch ? clamp(stretch->start + variable, 0, sizes[axis] - 1) : variable);
    if (stretch) member.starts[axis] = stretch->start;
    if (node.as<op::Reduce>() != nullptr && contains(node.op->phase_axes(), axis)) {
      member.over.push_back(variable);
    } else {
      member.axes.push_back(variable);
      member.from.push_back(axis);
    }
  }
  members_.insert(members_.begin(), std::move(member));
}

std::string Draft::objection(const Memory& memory, const Target& target) const {
  if (members_.size() > most_phases) return "the kernel that reads its result is long enough already";
  std::set<StageId> stages;
  Accesses pending;
  const Kernel kernel = lower(memory, {}, stages, pending, members_.front().node);
  const TileBudget& budget = target.budget;
  const std::int64_t rows = point_count(batch_) * (serial_ ? serial_->extent : 1);
  const std::int64_t stored_bytes = point_count(sink_axes_) * size_of((*graph_)[root_].dtype);
  bool fits = on_chip_bytes(kernel) <= budget.most + budget.most / 8 && stored_bytes <= 4 * budget.most;
  // Rows that lie side by side in memory must be on chip together, or each access would waste most of a segment.
  if (members_.size() > 1 && !at_.empty() && !batch_.empty() && at_.back() == Index(batch_.back())) {
    const Phase& newest = kernel.phases.front();
    const std::int64_t together =
        std::max<std::int64_t>(budget.least_segment / size_of(newest.program[newest.value].dtype), 1);
    const bool widens = std::ranges::count(members_[1].from, -1) > 0;
    fits = fits && (!widens || on_chip_bytes(kernel) * together <= budget.most);
  }
  if (serial_) fits = fits && stored_bytes <= budget.accumulators;
  for (const Member& member : members_) {
    const std::int64_t points = point_count(member.axes) * point_count(member.over);
    fits = fits && (point_count(member.axes) == 1 || points <= budget.most / 2);
    if (fits && rows * points > count_of((*graph_)[(*graph_)[member.node].args[0]]) * 3 / 2 + points) {
      return "fusing it with what reads its result would compute it several times";
    }
  }
  return fits ? "" : "what reads its result needs more of it at once than fits on chip";
}

std::string Draft::add(NodeId node, const std::vector<Indices>& accesses, const Memory& memory, const Target& target) {
  add_member(node, accesses, settle_batch((*graph_)[node], accesses));
  return node == root_ ? "" : objection(memory, target);
}

std::string Draft::take_in(NodeId node, const Memory& memory, const Target& target) {
  Draft split = *this;
  std::vector<Indices> accesses = accesses_of(node, memory);
  if (accesses.empty()) return "";  // views have cut all of it away
  for (int i = 0; members_.empty() && i < most_splits && split.split_a_loop(accesses); i++) {
    accesses = split.accesses_of(node, memory);
  }
  Draft grown = split;
  std::string reason = grown.add(node, accesses, memory, target);
  if (reason.empty()) {
    *this = std::move(grown);
  } else if (split.slide_along_rows((*graph_)[node], accesses, target.budget) &&
             split.add(node, split.accesses_of(node, memory), memory, target).empty()) {
    *this = std::move(split);
    reason.clear();
  }
  return reason;
}

}  // namespace wavefuse::core
