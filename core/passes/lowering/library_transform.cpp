#include <algorithm>

#include "ir/ops/library_fft.hpp"
#include "passes/lowering/fft_recipes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

// cuFFT has one batch distance, so a middle axis takes a call for each index before it, or each one after.
constexpr std::int64_t most_calls = 8;

NodeId call(Builder& builder, NodeId x, FftKind kind, const Axes& axes, std::int64_t real_length) {
  Node node = builder[builder.fft(x, kind, axes, real_length)];
  node.op = op::LibraryFft{*node.as<op::Fft>()};
  return builder.add(std::move(node));
}

NodeId call_on_last_axes(Builder& builder, NodeId x, FftKind kind, const Axes& axes, std::int64_t real_length) {
  const int rank = builder[x].rank();
  Axes order;
  for (int axis = 0; axis < rank; axis++) {
    if (std::count(axes.begin(), axes.end(), axis) == 0) order.push_back(axis);
  }
  Axes last;
  for (const int axis : axes) {
    last.push_back(static_cast<int>(order.size()));
    order.push_back(axis);
  }
  if (std::is_sorted(order.begin(), order.end())) return call(builder, x, kind, axes, real_length);
  Axes back(rank);
  for (int axis = 0; axis < rank; axis++) back[order[axis]] = axis;
  return builder.transpose(call(builder, builder.transpose(x, order), kind, last, real_length), back);
}

// Removes and returns the last axes that the library can take at once.
Axes take_last_run(Axes& axes, int most) {
  Axes run;
  for (; !axes.empty() && std::ssize(run) < most && (run.empty() || axes.back() == run.front() - 1); axes.pop_back()) {
    run.insert(run.begin(), axes.back());
  }
  return run;
}

NodeId complex_calls(Builder& builder, NodeId x, FftKind kind, Axes axes, int most) {
  const Sizes sizes = sizes_of(builder[x].shape);
  while (!axes.empty()) {
    const Axes run = take_last_run(axes, most);
    const std::int64_t before = element_count(Sizes(sizes.begin(), sizes.begin() + run.front()));
    const std::int64_t after = element_count(Sizes(sizes.begin() + run.back() + 1, sizes.end()));
    const bool direct = after == 1 || before <= most_calls;
    x = direct ? call(builder, x, kind, run, 0) : call_on_last_axes(builder, x, kind, run, 0);
  }
  return x;
}

// Also serves as the copy that the library may destroy.
NodeId with_real_end_bins(Builder& builder, NodeId x, int axis, std::int64_t length) {
  const NodeId doubled = builder.map(WF_MAP_MULTIPLY, {builder.index(x, axis), builder.scalar(2.0)});
  const NodeId inside = builder.map(WF_MAP_MODULO, {doubled, builder.length(length)});
  return builder.map(WF_MAP_WHERE, {inside, x, builder.map(WF_MAP_REAL, {x})});
}

}  // namespace

NodeId library_transform(Builder& builder, NodeId x, FftKind kind, Axes axes, std::int64_t real_length,
                         const Target& target) {
  const bool real = is_real(kind);
  const std::optional<int> most = target.transforms.library_axes;
  std::sort(axes.begin(), axes.end() - (real ? 1 : 0));
  if (!real) return most ? complex_calls(builder, x, kind, axes, *most) : call(builder, x, kind, axes, 0);

  const int real_axis = axes.back();
  if (kind == FftKind::real_forward) {
    if (!most) return call_on_last_axes(builder, x, kind, axes, 0);
    const Axes run = take_last_run(axes, *most);
    return complex_calls(builder, call_on_last_axes(builder, x, kind, run, 0), FftKind::forward, axes, *most);
  }
  // Transforming the other axes first gives NumPy's result for data that is not Hermitian.
  axes.pop_back();
  if (!axes.empty()) x = library_transform(builder, x, FftKind::inverse, axes, 0, target);
  return call_on_last_axes(builder, with_real_end_bins(builder, x, real_axis, real_length), kind, {real_axis},
                           real_length);
}

}  // namespace wavefuse::core
