// An operation as the rest of the core sees it. Each is a struct in ir/ops, which ir/rules.hpp fits to this interface.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/index.hpp"
#include "ir/links.hpp"

namespace wavefuse::core {

using NodeId = int;
using ValueId = int;  // an earlier instruction of a kernel's program
using Axes = std::vector<int>;

enum class ScalarOp : std::uint8_t;
enum class FftKind : std::uint8_t { forward, inverse, real_forward, real_inverse };
enum class ReduceOp : std::uint8_t { sum, min, max };  // min and max pass NaN on

constexpr bool is_real(FftKind kind) { return kind == FftKind::real_forward || kind == FftKind::real_inverse; }
constexpr bool is_inverse(FftKind kind) { return kind == FftKind::inverse || kind == FftKind::real_inverse; }

// What an operation becomes in a plan, and the rules that it must have for that.
enum class Role : std::uint8_t {
  memory,     // it lies there already
  generator,  // computed in line from its indices: `element`, `fold`, `cost`
  map,        // computed in line from its arguments: the same
  view,       // index arithmetic: `element`
  join,       // a view that chooses between its arguments: `element`
  store,      // its argument, written to memory: `element`
  phase,      // part of a kernel that holds whole rows on chip: the member `axes`
  step,       // each target runs it, from and to whole buffers: `title`
  compound,   // a step where the target has one, and else other operations: `title`, `lower`
  planned,    // a pass of its own rewrites it, or leaves it as a step, by the target's costs: `title`
  result      // one of the results of its argument
};

// How it is computed a range at a time, and the rules that it must have for that.
enum class Pieces : std::uint8_t {
  never,
  alike,     // as the same operation on ranges of its arguments: `links`
  adjusted,  // as something a little different: `links`, `cut`
  merged,    // alike, or along an axis that it sums up, as partial results: `links`, `merge`
  carried    // adjusted, and along its member `axis` in order, with state: `links`, `cut`, `resumes`
};

struct Traits {
  consteval Traits(std::string_view name, Role role, Pieces pieces) : name(name), role(role), pieces(pieces) {}

  std::string_view name;  // that of its file
  Role role;
  Pieces pieces;
};

class Backward;
class Builder;
class Elements;
class Operation;
class Site;
struct Made;
struct Node;
struct NodeView;
struct Piece;

// A rule that the traits don't call for throws std::logic_error.
class Rules {
 public:
  explicit Rules(Traits traits) : traits(traits) {}
  virtual ~Rules() = default;

  // Checks the arguments, and gives the node its dtype, shape and axes.
  virtual void infer(Site& site) const = 0;
  // Gives the arguments their gradients, or says that it has none. Only memory, generators and results lack this rule.
  virtual void gradient(Backward& back) const = 0;
  // None if it cannot be computed in pieces along the axis. The lengths must be known.
  virtual std::optional<Links> links(const NodeView& view, int axis) const = 0;
  virtual Made cut(Piece& piece) const = 0;
  // How the last results of pieces along an axis of the arguments combine, if they do. An earlier result is that of
  // the piece that wins.
  virtual std::optional<ReduceOp> merge(int axis) const = 0;
  virtual bool carries_along(int axis) const = 0;
  // Whether it is such a piece: its last argument is a state, and its last result the next one.
  virtual bool resumes(const Node& node) const = 0;

  virtual ValueId element(Elements& elements, const NodeView& view, const Indices& at) const = 0;
  // Its value, if that is a literal.
  virtual std::optional<std::complex<double>> fold(const NodeView& view) const = 0;
  virtual int cost() const = 0;
  virtual const Axes& phase_axes() const = 0;
  // A noun for `explain`, such as "scan".
  virtual std::string_view title() const = 0;
  // Gives its results.
  virtual std::vector<NodeId> lower(Builder& builder, const Node& node) const = 0;

  // These follow from its `fields` and its operator==.
  virtual std::string attributes() const = 0;
  virtual bool equals(const Operation& other) const = 0;
  // The open lengths that a position in it depends on.
  virtual Symbols awaited_lengths() const = 0;
  // None if nothing in it depends on those open lengths.
  virtual std::optional<Operation> bound(std::int64_t length, Symbols which) const = 0;
  virtual const void* fields() const = 0;

  const Traits traits;
};

template <class Op>
class RulesOf;

// Immutable, and cheap to copy.
class Operation {
 public:
  Operation() = default;
  template <class Op, class = decltype(Op::traits)>
  Operation(Op op) : rules_(std::make_shared<const RulesOf<Op>>(std::move(op))) {}  // NOLINT

  const Rules* operator->() const { return rules_.get(); }
  // By name, since a target is a module with types of its own.
  template <class Op>
  const Op* as() const {
    return rules_->traits.name == Op::traits.name ? static_cast<const Op*>(rules_->fields()) : nullptr;
  }

 private:
  std::shared_ptr<const Rules> rules_;
};

}  // namespace wavefuse::core
