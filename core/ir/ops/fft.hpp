#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// An unscaled transform. A real one's real axis is the last listed.
struct Fft {
  static constexpr Traits traits{"fft", Role::phase, Pieces::alike};
  FftKind kind;
  Axes axes;
  std::int64_t real_length;  // of a real inverse, and else 0

  void fields(auto visit) {
    visit("kind", kind);
    visit("axes", axes);
    if (real_length != 0) visit("real_length", real_length);
  }
  bool operator==(const Fft&) const = default;

  void infer(Site& site) const {
    const Node& source = site.arg(0);
    if (axes.empty()) reject("a transform needs at least one axis");
    if (kind == FftKind::real_forward && is_complex(source.dtype)) {
      reject(fmt::format("a real transform needs real input, not {}", describe(source)), "use 'fft' for complex data");
    }
    site.expect(source.dtype == floating_type(kind != FftKind::real_forward, is_double(source.dtype)),
                "complex input, or floating input for a real transform");
    site.take_type(source);
    Node& node = site.node;
    node.dtype = floating_type(kind != FftKind::real_inverse, is_double(source.dtype));
    node.quantity = WF_QUANTITY_UNKNOWN;
    const bool inverse = is_inverse(kind);
    if (inverse) node.inverse_points = 1;
    for (const int axis : axes) {
      const bool real_axis = axis == axes.back() && is_real(kind);
      const std::int64_t given = source.shape.at(axis).value();
      const std::int64_t length = real_axis && inverse ? real_length : given;
      if (length < 1 || given < 1) {
        reject(fmt::format("a transform needs at least 1 point, but has {} along axis {} of {}",
                           std::min(length, given), axis, describe(source)));
      }
      if (real_axis && inverse && given != length / 2 + 1) {
        reject(fmt::format("a real inverse of {} points needs {} bins, not {}", length, length / 2 + 1, given));
      }
      node.shape[axis] = real_axis && !inverse ? length / 2 + 1 : length;
      node.axes[axis] =
          inverse ? from_frequency(node.axes[axis], length) : to_frequency(node.axes[axis], length, real_axis);
      if (inverse) node.inverse_points *= length;
    }
  }

  void gradient(Backward& back) const {
    Builder& builder = back.builder;
    const NodeId g = back.gradient().id;
    if (!is_real(kind)) {
      return back.give(0, builder.fft(g, is_inverse(kind) ? FftKind::forward : FftKind::inverse, axes));
    }
    // A real inverse counts each bin twice, but for those that are their own mirror images.
    const std::int64_t length = is_inverse(kind) ? real_length : back.arg_shape(0)[axes.back()].value();
    const Expression spectrum{builder, is_inverse(kind) ? builder.fft(g, FftKind::real_forward, axes) : g};
    const Expression bin{builder, builder.index(spectrum.id, axes.back())};
    const Expression weighted =
        spectrum * (bin * (bin * 2 - static_cast<double>(length))).where(is_inverse(kind) ? 2 : 0.5, 1);
    back.give(0, is_inverse(kind) ? weighted.id : builder.fft(weighted.id, FftKind::real_inverse, axes, length));
  }

  std::optional<Links> links(const NodeView& view, int axis) const {
    return view.broadcasting_unless(contains(axes, axis), axis);
  }
};

}  // namespace wavefuse::core::op
