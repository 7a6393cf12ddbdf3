// All that an operation's file needs. An operation is a struct with:
//   traits        its name, role and way of being cut, which say what further rules it needs: see ir/operation.hpp
//   fields        visits each member by name, for printing and for binding the open length
//   operator==    true only if it computes the same
//   infer         its dtype, shape and axes
//   gradient      those of its arguments, if it computes anything from them: see ir/gradients/backward.hpp
// There are no defaults, so one that lacks a rule does not compile.
#pragma once

#include <fmt/core.h>

#include <concepts>
#include <stdexcept>

#include "ir/builder.hpp"
#include "ir/fields.hpp"
#include "ir/gradients/backward.hpp"
#include "ir/site.hpp"

namespace wavefuse::core {

// What `element` makes a kernel's program with. Each value has the node's dtype, except an argument's.
class Elements {
 public:
  virtual ~Elements() = default;
  virtual ValueId argument(std::size_t position, const Indices& at) = 0;
  virtual ValueId literal(std::complex<double> value) = 0;
  virtual ValueId position(const Index& index) = 0;
  virtual ValueId twiddle(const Index& row, const Index& column, std::int64_t n) = 0;
  virtual ValueId apply(ScalarOp op, std::vector<ValueId> args) = 0;
  // 0 <= index < count ? inside : outside. Both are computed.
  virtual ValueId select(const Index& index, std::int64_t count, ValueId inside, ValueId outside) = 0;
};

// A node that holds the indices of another from `begin` on. Zeros stand for those that it lacks.
struct Made {
  NodeId node;
  std::int64_t begin;
};

// What a piece may ask about its place in the whole. The answers are data, so that like pieces share one plan.
class Placement {
 public:
  virtual ~Placement() = default;
  // The range's indices, as float64.
  virtual NodeId positions(Range range) = 0;
  // Where a run finds this index.
  virtual std::shared_ptr<const std::int64_t> offset(std::int64_t index) = 0;
  // `count` indices from `start`, with zeros for those outside x.
  virtual NodeId crop(NodeId x, int axis, std::int64_t start, std::int64_t count) = 0;
  // For an operation that carries state: what the last piece left, or `first`, and after how many of this piece's
  // indices to leave it for the next.
  virtual NodeId state(NodeId first) = 0;
  virtual std::int64_t checkpoint() = 0;
};

// What `cut` is given.
struct Piece {
  Builder& builder;
  Placement& placement;
  Node node;  // with the piece's shape and arguments
  int axis;
  Range range;
  Link link;    // to the last argument that has one,
  Range given;  // and the range of it that `node` reads

  Made keep() { return {builder.add(node), range.begin}; }
};

// clang-format off
template <class Op>
concept HasCoreRules = std::equality_comparable<Op> && requires(Op op, const Op& fixed, Site& site, FieldPrinter visit) {
  fixed.infer(site);
  op.fields(visit);
};

template <class Op> inline constexpr bool computes = Op::traits.role == Role::generator || Op::traits.role == Role::map;
template <class Op> inline constexpr bool is_inlined =
    computes<Op> || Op::traits.role == Role::view || Op::traits.role == Role::join || Op::traits.role == Role::store;
template <class Op> inline constexpr bool has_title = 
    Op::traits.role == Role::step || Op::traits.role == Role::compound || Op::traits.role == Role::planned;
template <class Op> inline constexpr bool has_gradient_rule =
    Op::traits.role != Role::memory && Op::traits.role != Role::generator && Op::traits.role != Role::result;
template <class Op> inline constexpr bool has_cut = Op::traits.pieces == Pieces::adjusted || Op::traits.pieces == Pieces::carried;

template <class Op>
concept HasRulesOfItsRole =
    (!is_inlined<Op> || requires(const Op& op, Elements& out, NodeView view, Indices at) { op.element(out, view, at); }) &&
    (!has_gradient_rule<Op> || requires(const Op& op, Backward& back) { op.gradient(back); }) &&
    (!computes<Op> || requires(const Op& op, NodeView view) { op.fold(view); op.cost(); }) &&
    (Op::traits.role != Role::phase || requires(const Op& op) { op.axes; }) &&
    (!has_title<Op> || requires { Op::title; }) &&
    (Op::traits.role != Role::compound || requires(const Op& op, Builder& builder, Node node) { op.lower(builder, node); });

template <class Op>
concept HasRulesOfItsPieces =
    (Op::traits.pieces == Pieces::never || requires(const Op& op, NodeView view) { op.links(view, 0); }) &&
    (!has_cut<Op> || requires(const Op& op, Piece& piece) { op.cut(piece); }) &&
    (Op::traits.pieces != Pieces::merged || requires(const Op& op) { op.merge(0); }) &&
    (Op::traits.pieces != Pieces::carried || requires(const Op& op, Node node) { op.axis; op.resumes(node); });

template <class Op>
class RulesOf final : public Rules {
  static_assert(HasCoreRules<Op> && HasRulesOfItsRole<Op> && HasRulesOfItsPieces<Op>);
  static constexpr Role role = Op::traits.role;
  static constexpr Pieces pieces = Op::traits.pieces;

 public:
  explicit RulesOf(Op op) : Rules(Op::traits), op_(std::move(op)) {}

  void infer(Site& site) const override { op_.infer(site); }
  void gradient(Backward& back) const override {
    if constexpr (has_gradient_rule<Op>) op_.gradient(back); else lacks("gradient");
  }
  std::optional<Links> links(const NodeView& view, int axis) const override {
    if constexpr (pieces == Pieces::never) return std::nullopt; else return op_.links(view, axis);
  }
  Made cut(Piece& piece) const override {
    if constexpr (has_cut<Op>) return op_.cut(piece); else return piece.keep();
  }
  std::optional<ReduceOp> merge(int axis) const override {
    if constexpr (pieces == Pieces::merged) return op_.merge(axis); else return std::nullopt;
  }
  bool carries_along(int axis) const override {
    if constexpr (pieces == Pieces::carried) return op_.axis == axis; else return false;
  }
  bool resumes(const Node& node) const override {
    if constexpr (pieces == Pieces::carried) return op_.resumes(node); else return false;
  }
  ValueId element(Elements& elements, const NodeView& view, const Indices& at) const override {
    if constexpr (is_inlined<Op>) return op_.element(elements, view, at); else lacks("element");
  }
  std::optional<std::complex<double>> fold(const NodeView& view) const override {
    if constexpr (computes<Op>) return op_.fold(view); else return std::nullopt;
  }
  int cost() const override {
    if constexpr (computes<Op>) return op_.cost(); else return 0;
  }
  const Axes& phase_axes() const override {
    if constexpr (role == Role::phase) return op_.axes; else lacks("axes");
  }
  std::string_view title() const override {
    if constexpr (has_title<Op>) return Op::title; else lacks("title");
  }
  std::vector<NodeId> lower(Builder& builder, const Node& node) const override {
    if constexpr (role == Role::compound) return op_.lower(builder, node); else lacks("lowering");
  }
  // clang-format on

  std::string attributes() const override {
    std::string text;
    Op(op_).fields(FieldPrinter{text});
    return text;
  }
  bool equals(const Operation& other) const override { return other.as<Op>() != nullptr && *other.as<Op>() == op_; }
  Symbols awaited_lengths() const override {
    FieldBinder::Found found;
    Op(op_).fields(FieldBinder{0, 0, found});
    return found.position;
  }
  std::optional<Operation> bound(std::int64_t length, Symbols which) const override {
    Op op = op_;
    FieldBinder::Found found;
    op.fields(FieldBinder{length, which, found});
    return ((found.position | found.count) & which) != 0 ? std::optional<Operation>(std::move(op)) : std::nullopt;
  }
  const void* fields() const override { return &op_; }

 private:
  [[noreturn]] static void lacks(std::string_view rule) {
    throw std::logic_error(fmt::format("'{}' has no {}", Op::traits.name, rule));
  }

  Op op_;
};

}  // namespace wavefuse::core
