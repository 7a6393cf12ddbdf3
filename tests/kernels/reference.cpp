#include <algorithm>
#include <numbers>

#include "ir/functions.hpp"
#include "ir/ops/argmax.hpp"
#include "ir/ops/constant.hpp"
#include "ir/ops/convolve.hpp"
#include "ir/ops/fft.hpp"
#include "ir/ops/input.hpp"
#include "ir/ops/iota.hpp"
#include "ir/ops/map.hpp"
#include "ir/ops/reduce.hpp"
#include "ir/ops/views/concat.hpp"
#include "ir/ops/views/frame.hpp"
#include "ir/ops/views/gather.hpp"
#include "ir/ops/views/pad.hpp"
#include "ir/ops/views/reshape.hpp"
#include "ir/ops/views/roll.hpp"
#include "ir/ops/views/slice.hpp"
#include "ir/ops/views/transpose.hpp"
#include "kernels/harness.hpp"

namespace wavefuse::core::test {
namespace {

using Value = Values::value_type;

// The defining sum, split by a factor of the length where it has one, so that long transforms finish.
Values dft(const Values& x, const Values& roots) {
  const std::size_t n = x.size();
  if (n == 1) return x;
  std::size_t factor = 2;
  while (n % factor != 0) factor++;
  Values result(n);
  for (std::size_t j = 0; j < factor; j++) {
    Values part;
    for (std::size_t i = j; i < n; i += factor) part.push_back(x[i]);
    part = dft(part, roots);
    for (std::size_t k = 0; k < n; k++) result[k] += part[k % part.size()] * roots[j * k % n * (roots.size() / n)];
  }
  return result;
}

// Replaces each line along the axis, whose length becomes `length`.
void each_line(Values& values, Sizes& sizes, int axis, std::int64_t length,
               const std::function<Values(Values)>& change) {
  const std::int64_t stride = dense_strides(sizes)[axis];
  const std::int64_t old_length = std::exchange(sizes[axis], length);
  Values result(element_count(sizes));
  for (std::int64_t line = 0; line < std::ssize(result) / length; line++) {
    Values x(old_length);
    for (std::int64_t i = 0; i < old_length; i++)
      x[i] = values[(line / stride * old_length + i) * stride + line % stride];
    x = change(std::move(x));
    for (std::int64_t i = 0; i < length; i++) result[(line / stride * length + i) * stride + line % stride] = x[i];
  }
  values = std::move(result);
}

Values transform(Values values, Sizes sizes, const op::Fft& fft, const Sizes& result_sizes) {
  const bool inverse = fft.kind == FftKind::inverse || fft.kind == FftKind::real_inverse;
  Axes axes = fft.axes;
  if (!inverse) std::reverse(axes.begin(), axes.end());
  for (const int axis : axes) {
    const std::int64_t n = inverse ? result_sizes[axis] : sizes[axis];
    Values roots(n);
    for (std::int64_t k = 0; k < n; k++)
      roots[k] = std::polar(1.0L, (inverse ? 2 : -2) * std::numbers::pi_v<long double> * k / n);
    each_line(values, sizes, axis, result_sizes[axis], [&](Values x) {
      while (std::ssize(x) < n) x.push_back(std::conj(x[n - x.size()]));
      return dft(x, roots);
    });
  }
  if (fft.kind == FftKind::real_inverse) {
    for (Value& value : values) value = value.real();
  }
  return values;
}

Values reduce(Values values, Sizes sizes, const op::Reduce& reduce) {
  for (const int axis : reduce.axes) {
    each_line(values, sizes, axis, 1, [&](const Values& x) {
      Value total = reduce.op == ReduceOp::sum ? 0 : x[0];
      for (const Value& term : x) {
        const bool better = (term.real() > total.real()) == (reduce.op == ReduceOp::max);
        total = reduce.op == ReduceOp::sum ? total + term : better ? term : total;
      }
      return Values{total};
    });
  }
  return values;
}

// The first result only: the place of the first largest value. The places must have the values' rank.
Values search(const Graph& graph, const std::vector<Values>& all, const Node& node) {
  const Values& values = all[node.args[0]];
  const Sizes sizes = sizes_of(graph[node.args[0]].shape);
  const auto broadcast = [&](std::int64_t flat, const Sizes& to) {
    std::int64_t place = 0;
    for (std::size_t axis = 0; axis < sizes.size(); axis++)
      place = place * to[axis] + flat / dense_strides(sizes)[axis] % sizes[axis] % to[axis];
    return place;
  };
  Values places(count_of(node));
  std::vector<long double> largest(places.size(), -INFINITY);
  for (std::int64_t flat = 0; flat < std::ssize(values); flat++) {
    const std::int64_t row = broadcast(flat, sizes_of(node.shape));
    if (values[flat].real() <= largest[row]) continue;
    largest[row] = values[flat].real();
    places[row] = all[node.args[1]][broadcast(flat, sizes_of(graph[node.args[1]].shape))];
  }
  return places;
}

// Each product of a sample and a tap goes where it belongs.
Values convolve(const Graph& graph, const std::vector<Values>& all, const Node& node) {
  const Axes& axes = node.as<op::Convolve>()->axes;
  const std::int64_t up = node.as<op::Convolve>()->up;
  const std::int64_t down = node.as<op::Convolve>()->down;
  const Sizes sizes = sizes_of(node.shape);
  const Sizes signal = sizes_of(graph[node.args[0]].shape);
  const Sizes taps = sizes_of(graph[node.args[1]].shape);
  Values result(element_count(sizes));
  const std::function<void(int, std::int64_t, std::int64_t, std::int64_t)> walk =
      [&](int axis, std::int64_t sample, std::int64_t tap, std::int64_t place) {
        if (axis == node.rank()) return void(result[place] += all[node.args[0]][sample] * all[node.args[1]][tap]);
        const auto next = [&](std::int64_t i, std::int64_t k, std::int64_t n) {
          walk(axis + 1, sample * signal[axis] + i, tap * taps[axis] + k, place * sizes[axis] + n);
        };
        for (std::int64_t n = 0; n < sizes[axis]; n++) {
          if (!contains(axes, axis)) next(n % signal[axis], n % taps[axis], n);
          for (std::int64_t k = n * down % up; contains(axes, axis) && k < taps[axis]; k += up) {
            if (k <= n * down && (n * down - k) / up < signal[axis]) next((n * down - k) / up, k, n);
          }
        }
      };
  walk(0, 0, 0, 0);
  return result;
}

Value element(const Graph& graph, const std::vector<Values>& all, const Node& node, std::int64_t flat, Sizes at) {
  const auto argument = [&](std::size_t which) {
    const Shape& shape = graph[node.args[which]].shape;
    std::int64_t place = 0;
    for (std::size_t i = 0; i < shape.size(); i++) {
      place = place * shape[i].value() + (shape[i] == 1 ? 0 : at[at.size() - shape.size() + i]);
    }
    return all[node.args[which]][place];
  };
  const auto joined = [&](int axis, std::int64_t start) {
    at[axis] -= start;
    for (std::size_t part = 0; part < node.args.size() && at[axis] >= 0; part++) {
      const std::int64_t length = graph[node.args[part]].shape[axis].value();
      if (at[axis] < length) return argument(part);
      at[axis] -= length;
    }
    return Value(0);
  };
  if (const auto* scalar = node.as<op::Scalar>()) return scalar->value;
  if (node.as<op::Iota>() != nullptr) return flat;
  if (node.as<op::Reshape>() != nullptr) return all[node.args[0]][flat];
  if (const auto* pad = node.as<op::Pad>()) return joined(pad->axis, pad->before.value());
  if (const auto* concat = node.as<op::Concat>()) return joined(concat->axis, 0);
  if (const auto* map = node.as<op::Map>()) {
    std::vector<std::complex<double>> args;
    for (std::size_t i = 0; i < node.args.size(); i++) args.emplace_back(argument(i));
    return is_integer(node.dtype) ? std::nearbyint(args[0].real()) : fold(map->op, args, DType::complex128).value();
  }
  if (const auto* slice = node.as<op::Slice>()) at[slice->axis] = slice->start.value() + at[slice->axis] * slice->step;
  if (const auto* roll = node.as<op::Roll>())
    at[roll->axis] = floor_mod(at[roll->axis] - roll->shift, node.shape[roll->axis].value());
  if (const auto* frame = node.as<op::Frame>()) {
    at[frame->axis + 1] += at[frame->axis] * frame->hop;
    at.erase(at.begin() + frame->axis);
  }
  if (const auto* transpose = node.as<op::Transpose>()) {
    const Sizes own = at;
    for (std::size_t i = 0; i < at.size(); i++) at[transpose->order[i]] = own[i];
  }
  if (const auto* gather = node.as<op::Gather>()) {  // by a list
    const std::int64_t last = graph[node.args[0]].shape[gather->axis].value() - 1;
    at[gather->axis] =
        std::clamp<std::int64_t>(std::llround(std::floor(all[node.args[1]][at[gather->axis]].real())), 0, last);
  }
  return argument(0);
}

Values evaluate(const Graph& graph, const std::vector<Values>& all, const Node& node) {
  const Sizes sizes = sizes_of(node.shape);
  if (const auto* constant = node.as<op::Constant>()) return decode(*constant->data, node.dtype);
  if (const auto* fft = node.as<op::Fft>())
    return transform(all[node.args[0]], sizes_of(graph[node.args[0]].shape), *fft, sizes);
  if (const auto* sum = node.as<op::Reduce>())
    return reduce(all[node.args[0]], sizes_of(graph[node.args[0]].shape), *sum);
  if (node.as<op::Argmax>() != nullptr) return search(graph, all, node);
  if (node.as<op::Convolve>() != nullptr) return convolve(graph, all, node);
  Values values(element_count(sizes));
  Sizes at(sizes.size(), 0);
  for (std::int64_t flat = 0; flat < std::ssize(values); flat++) {
    values[flat] = element(graph, all, node, flat, at);
    for (std::size_t axis = at.size(); axis-- > 0 && ++at[axis] == sizes[axis];) at[axis] = 0;
  }
  return values;
}

}  // namespace

std::vector<Values> reference(const Graph& graph, const std::vector<Values>& inputs) {
  std::vector<Values> all;
  all.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    const auto* input = node.as<op::Input>();
    all.push_back(input != nullptr ? inputs[input->slot] : evaluate(graph, all, node));
  }
  std::vector<Values> outputs;
  outputs.reserve(graph.outputs.size());
  for (const NodeId id : graph.outputs) outputs.push_back(all[id]);
  return outputs;
}

}  // namespace wavefuse::core::test
