#include "ir/site.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace wavefuse::core {
namespace {

bool is_informative(const Axis& axis) {
  return axis.stated != 0 || axis.frequency != 0 || axis.step != 1 || axis.origin != 0 || axis.source_length != 0;
}

const char* norm_name(int norm) {
  constexpr std::array names{"none", "backward", "ortho", "forward"};
  return norm >= 0 && norm < std::ssize(names) ? names[norm] : "unknown";
}

}  // namespace

Links NodeView::broadcasting(int axis) const {
  Links links;
  for (const NodeId id : node.args) {
    const int own = axis - (node.rank() - graph[id].rank());
    const bool has_axis = own >= 0 && graph[id].shape[own] == node.shape[axis];
    links.push_back(has_axis ? std::optional(Link{own}) : std::nullopt);
  }
  return links;
}

Indices NodeView::broadcast_at(std::size_t position, const Indices& at) const {
  const Shape& shape = arg(position).shape;
  Indices own(at.end() - std::ssize(shape), at.end());
  for (std::size_t i = 0; i < own.size(); i++) {
    if (shape[i] == 1) own[i] = 0;
  }
  return own;
}

void Site::expect(bool holds, std::string_view what) const {
  if (!holds) throw Error(Fault::running, fmt::format("'{}' needs {}", node.op->traits.name, what));
}

void Site::warn(const std::string& warning) {
  if (!contains(warnings_, warning)) warnings_.push_back(warning);
}

void Site::take_type(const Node& other) {
  node.dtype = other.dtype;
  node.shape = other.shape;
  node.axes = other.axes;
  node.weak = other.weak;
  node.quantity = other.quantity;
  node.inverse_points = other.inverse_points;
}

bool Site::same(const Extent& a, const Extent& b) const {
  if (a == b) return true;
  if (!equal_when_long(a, b)) return false;
  const auto at_end = [&](const Extent& extent) { return std::max<std::int64_t>(extent.value_at(*length_), 0); };
  if (length_ && at_end(a) != at_end(b)) {
    const char* cause = a.symbols() == only(pipe_symbol) ? "the input ended after {} samples" : "the events number {}";
    reject(fmt::format("{}, which gives lengths of {} and {} where they must be equal",
                       fmt::format(fmt::runtime(cause), *length_), at_end(a), at_end(b)));
  }
  return true;
}

void Site::merge_axis(Axis& into, const Axis& other) {
  if (into.stated != 0 && other.stated != 0 && std::abs(into.step - other.step) > 1e-9 * std::abs(into.step)) {
    warn(fmt::format("the inputs have different steps along one axis, {:g} and {:g}: the first is kept", into.step,
                     other.step));
  }
  if (into.frequency != 0 && other.frequency != 0 && into.norm != other.norm) {
    warn(
        fmt::format("spectra with the norms '{0}' and '{1}' meet, and an inverse will take the first: write "
                    "'norm: {0}' or 'norm: {1}' on both transforms",
                    norm_name(into.norm), norm_name(other.norm)));
  }
  const bool has_norm = into.frequency != 0 || into.norm != WF_NORM_NONE;
  const int norm = has_norm ? into.norm : other.norm;
  const bool gains_step = into.stated == 0 && other.stated != 0 && into.frequency == other.frequency;
  if (!is_informative(into) || gains_step) into = other;
  into.norm = norm;
}

void Site::broadcast(const std::vector<const Node*>& parts) {
  std::size_t rank = 0;
  for (const Node* part : parts) rank = std::max(rank, part->shape.size());
  node.shape.assign(rank, 1);
  node.axes.assign(rank, plain_axis());
  node.weak = true;
  node.inverse_points = 0;
  for (const Node* part : parts) {
    node.weak = node.weak && part->weak;
    if (node.inverse_points == 0) node.inverse_points = part->inverse_points;
    for (std::size_t from = 0, to = rank - part->shape.size(); to < rank; from++, to++) {
      if (node.shape[to] == 1 && part->shape[from] != 1) {
        node.shape[to] = part->shape[from];
        node.axes[to] = part->axes[from];
      } else if (same(node.shape[to], part->shape[from])) {
        merge_axis(node.axes[to], part->axes[from]);
      } else if (part->shape[from] != 1) {
        reject(fmt::format("the shapes {} and {} do not broadcast together", to_string(parts[0]->shape),
                           to_string(part->shape)),
               (node.shape[to].symbols() | part->shape[from].symbols()) > only(pipe_symbol)
                   ? "an event axis matches only that of the same events"
                   : "counting from the last axis, lengths must be equal or 1");
      }
    }
  }
}

void Site::broadcast_arguments() {
  std::vector<const Node*> parts;
  parts.reserve(node.args.size());
  for (const NodeId id : node.args) parts.push_back(&graph[id]);
  broadcast(parts);
}

}  // namespace wavefuse::core
