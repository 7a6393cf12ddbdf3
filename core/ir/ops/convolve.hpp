#pragma once

#include <numeric>

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// The full convolution of a signal and taps of one rank, whose other axes broadcast. With one axis, SciPy's upfirdn.
struct Convolve {
  static constexpr Traits traits{"convolve", Role::planned, Pieces::adjusted};
  static constexpr std::string_view title = "convolution";
  Axes axes;
  std::int64_t up;
  std::int64_t down;

  void fields(auto visit) {
    visit("axes", axes);
    visit("up", up);
    visit("down", down);
  }
  bool operator==(const Convolve&) const = default;

  void infer(Site& site) const {
    if (up < 1 || down < 1) reject(fmt::format("up and down must be at least 1, not {} and {}", up, down));
    if (axes.empty() || (axes.size() > 1 && (up > 1 || down > 1))) {
      reject("a convolution needs at least one axis, and exactly one if it resamples");
    }
    const Node& signal = site.arg(0);
    const Node& taps = site.arg(1);
    site.expect(signal.rank() == taps.rank() && is_double(signal.dtype) == is_double(taps.dtype),
                "arguments of one rank and precision");
    const Node first_sample = first_of(signal);
    const Node first_tap = first_of(taps);
    site.broadcast({&first_sample, &first_tap});
    Node& node = site.node;
    node.dtype = floating_type(is_complex(signal.dtype) || is_complex(taps.dtype), is_double(signal.dtype));
    for (const int axis : axes) {
      node.shape[axis] = ((signal.shape[axis] - 1) * up + taps.shape[axis] - 1) / down + 1;
      node.axes[axis].step *= static_cast<double>(down) / static_cast<double>(up);
      node.axes[axis].wrap = 0;
    }
  }

  void gradient(Backward& back) const {
    Builder& builder = back.builder;
    for (const int i : {0, 1}) {
      if (!back.wants(i)) continue;
      // A correlation with the other argument. Zeros go before it, so that the first lag is among those that are kept.
      const std::int64_t step = i == 0 ? up : 1;
      NodeId other = back.arg(1 - i).conj().id;
      for (const int axis : axes) {
        other = back.reversed(i == 0 ? other : back.spread(other, axis, up), axis);
        other = builder.pad(other, axis, floor_mod(1 - length_of(builder[other], axis), step), 0);
      }
      NodeId lags = builder.convolve(back.gradient().id, other, axes, down, step);
      for (const int axis : axes) {
        lags = back.cropped(lags, axis, (length_of(builder[other], axis) - 1) / step, back.arg_shape(i)[axis].value());
      }
      back.give(i, lags);
    }
  }

  std::optional<Links> links(const NodeView& view, int axis) const {
    if (!contains(axes, axis)) return view.broadcasting(axis);
    // Without upsampling the arguments are alike, and the longer one is the signal.
    const int signal = up == 1 && length_of(view.arg(1), axis) > length_of(view.arg(0), axis) ? 1 : 0;
    Links links(2);
    links[signal] = Link{axis, down, up, up - length_of(view.arg(1 - signal), axis), 0, down / std::gcd(up, down)};
    return links;
  }

  Made cut(Piece& piece) const {
    if (!contains(axes, piece.axis)) return piece.keep();
    return {piece.builder.apply(*this, piece.node.args), piece.given.begin * up / down};
  }

 private:
  Node first_of(Node array) const {
    for (const int axis : axes) {
      if (array.shape.at(axis) == 0) reject(fmt::format("{} is empty, and cannot be convolved", describe(array)));
    }
    for (const int axis : axes) {
      array.shape[axis] = 1;
      array.axes[axis] = sliced(array.axes[axis], 0, 1);
    }
    return array;
  }
};

}  // namespace wavefuse::core::op
