#pragma once

#include "ir/regions/rows.hpp"
#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Runs its region `times` times. The region's inputs are the node's arguments. Its first outputs replace the first of
// those for the next round, and are in the end the node's first results. Each further output is stacked on a new first
// axis, a row for each round, as a further result.
struct Repeat {
  static constexpr Traits traits{"repeat", Role::step, Pieces::adjusted};
  static constexpr std::string_view title = "loop";
  std::int64_t times;
  int carried;
  int stop = -1;                      // a carried float64: no round starts once it is not zero
  std::int64_t limit = 0;             // if not 0, the rounds in all, for a warning if `stop` is still zero in the end
  std::int64_t rounds_in_kernel = 1;  // each of the `times` is this many rounds, in the body's one kernel

  void fields(auto visit) {
    visit("times", times);
    visit("carried", carried);
    if (stop >= 0) visit("stop", stop);
    if (rounds_in_kernel != 1) visit("rounds_in_kernel", rounds_in_kernel);
  }
  bool operator==(const Repeat&) const = default;

  void infer(Site& site) const {
    Node& node = site.node;
    site.expect(times >= 0 && node.regions.size() == 1, "a count and a body");
    const Graph& body = *node.regions[0];
    site.expect(body.inputs.size() == node.args.size() && carried > 0 && carried <= std::ssize(body.outputs) &&
                    carried <= std::ssize(node.args),
                "a body that takes each argument, and carries some of them");
    site.expect(stop < carried && (stop < 0 || carried == std::ssize(body.outputs)), "every round, to stack them");
    const auto alike = [&](const Node& a, const Node& b) {
      return a.dtype == b.dtype && std::ranges::equal(a.shape, b.shape, std::bind_front(&Site::same, &site));
    };
    for (std::size_t i = 0; i < node.args.size(); i++) {
      site.expect(alike(body[body.inputs[i]], site.arg(i)), "a body that takes its arguments' types");
      site.expect(std::cmp_greater_equal(i, carried) || alike(body[body.outputs[i]], site.arg(i)),
                  "each carried value to keep its type");
    }
    site.take_type(site.arg(0));
    node.results.clear();
    for (int i = 0; i < std::ssize(body.outputs) && body.outputs.size() > 1; i++) {
      const Node& value = i < carried ? site.arg(i) : body[body.outputs[i]];
      Shape& shape = node.results.emplace_back(value.dtype, value.shape).second;
      if (i >= carried) shape.insert(shape.begin(), times);
    }
  }

  void gradient(Backward& back) const { pull_through_loop(back); }

  std::optional<Links> links(const NodeView& view, int axis) const {
    const Graph& body = *view.node.regions[0];
    const auto axes = stop < 0 && carried == std::ssize(body.outputs) ? find_row_axes(view.node, axis) : std::nullopt;
    if (!axes) return std::nullopt;
    Links links;
    for (const NodeId id : body.inputs) {
      links.push_back((*axes)[id] == shared_by_rows ? std::nullopt : std::optional(Link{(*axes)[id]}));
    }
    return links;
  }

  Made cut(Piece& piece) const {
    const Graph& body = *piece.node.regions[0];
    Node whole = piece.node;
    whole.shape = body[body.outputs[0]].shape;
    piece.node.regions = {std::make_shared<const Graph>(
        with_rows(body, find_row_axes(whole, piece.axis).value(), piece.range.size(), piece.placement))};
    return piece.keep();
  }
};

}  // namespace wavefuse::core::op
