#include "frontend/registry/stage_formula.hpp"

#include "frontend/registry/guesses.hpp"
#include "frontend/registry/whole_numbers.hpp"

namespace wavefuse::core {
namespace {

NodeId shaped_like(Builder& builder, NodeId weak, const Node like) {
  if (!is_double(like.dtype) && rounds_in_single(builder.graph(), weak)) {
    builder.warn(rounding_warning("put 'convert: float64' first"));
  }
  NodeId result = builder.cast(weak, floating_type(is_complex(builder[weak].dtype), is_double(like.dtype)));
  Shape shape = like.shape;
  const Shape own = builder[result].shape;
  if (own.size() > shape.size()) return result;
  for (std::size_t back = 1; back <= own.size(); ++back) {
    if (own[own.size() - back] != 1) shape[shape.size() - back] = own[own.size() - back];
  }
  result = builder.broadcast(result, shape);
  for (int axis = 0; axis < like.rank(); ++axis) {
    if (shape[axis] == like.shape[axis]) result = builder.with_axis(result, axis, like.axes[axis]);
  }
  return result;
}

// A number that a loop carries is as weak as a literal, but has a shape of its own.
bool reads_value(const Formula& formula) {
  return (formula.kind == Formula::Kind::value && formula.name != "iteration") ||
         std::ranges::any_of(formula.arguments, reads_value);
}

}  // namespace

NodeId stage_formula(StageCall& call, std::string_view text, NodeId input) {
  const Scope& scope = call.context.scope;
  NodeId result = failed_value;
  bool has_own_shape = false;
  const auto build = [&] {
    const Formula formula = scope.parse(text);
    result = scope.array(formula, input);
    has_own_shape = reads_value(formula);
    if (const auto warning = unread_subject(formula, scope, input)) call.context.warn(*warning);
  };
  const Yaml* source = call.arguments.source_of_text(text);
  source != nullptr ? within_formula(*source, build) : build();
  Builder& builder = scope.builder();
  if (has_own_shape || !builder[result].weak || builder[input].weak) return result;
  return shaped_like(builder, result, builder[input]);
}

}  // namespace wavefuse::core
