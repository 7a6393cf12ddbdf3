#include "frontend/config/number.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ir/builder.hpp"
#include "ir/ops/map.hpp"
#include "wavefuse/abi/stage.h"

namespace wavefuse::core {
namespace {

using Complex = std::complex<double>;

std::optional<std::int64_t> exact_power(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0 || exponent > 63) return std::nullopt;
  std::int64_t result = 1;
  for (; exponent > 0; --exponent) {
    if (__builtin_mul_overflow(result, base, &result)) return std::nullopt;
  }
  return result;
}

// Nothing if the result is not an integer that fits.
std::optional<std::int64_t> on_integers(int op, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  const auto unless = [&](bool overflow) { return overflow ? std::nullopt : std::optional(result); };
  switch (op) {
    case WF_MAP_NEGATE:
      return unless(__builtin_sub_overflow(0, a, &result));
    case WF_MAP_ADD:
      return unless(__builtin_add_overflow(a, b, &result));
    case WF_MAP_SUBTRACT:
      return unless(__builtin_sub_overflow(a, b, &result));
    case WF_MAP_MULTIPLY:
      return unless(__builtin_mul_overflow(a, b, &result));
    case WF_MAP_POWER:
      return exact_power(a, b);
    case WF_MAP_MIN:
      return std::min(a, b);
    case WF_MAP_MAX:
      return std::max(a, b);
    default:
      return std::nullopt;
  }
}

// The builder leaves some work on numbers undone, as it broadcasts the 0 that is a real number's imaginary part.
Complex value_of(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (const auto* literal = node.as<op::Scalar>()) return literal->value;
  std::vector<Complex> values;
  values.reserve(node.args.size());
  for (const NodeId argument : node.args) values.push_back(value_of(graph, argument));
  const auto* map = node.as<op::Map>();
  return map != nullptr ? *fold(map->op, values, node.dtype) : values.front();
}

// By the rules and the arithmetic that the graph has for arrays.
Number folded(int op, const std::vector<Number>& arguments) {
  Graph graph;
  Builder builder(graph);
  std::vector<NodeId> literals;
  literals.reserve(arguments.size());
  for (const Number& x : arguments)
    literals.push_back(x.complex ? builder.scalar(x.value) : builder.scalar(x.value.real()));
  const NodeId result = builder.map(op, literals);
  return {value_of(graph, result), is_complex(graph[result].dtype)};
}

}  // namespace

std::optional<std::int64_t> Number::whole() const {
  if (exact) return exact;
  const double real = value.real();
  if (complex || !(std::abs(real) < 0x1p63) || real != std::floor(real)) return std::nullopt;
  return static_cast<std::int64_t>(real);
}

Number calculate(int op, const std::vector<Number>& arguments) {
  const Number& a = arguments.front();
  const Number& b = arguments.back();
  if (a.exact && b.exact) {
    if (const auto result = on_integers(op, *a.exact, *b.exact)) return Number::integer(*result);
  }
  const bool complex = std::any_of(arguments.begin(), arguments.end(), [](const Number& x) { return x.complex; });
  if (op == WF_MAP_WHERE && !complex) return a.value != 0.0 ? arguments[1] : b;
  // An array's small powers are products, which round more than once.
  if (op == WF_MAP_POWER && !complex) return {*fold(ScalarOp::power, {a.value, b.value}, DType::float64)};
  // A zero part stays positive, as in -1j.
  if (op == WF_MAP_NEGATE && complex) return folded(WF_MAP_SUBTRACT, {Number::real(0), a});
  const Number result = folded(op, arguments);
  const bool is_truth = op == WF_MAP_NOT || (op >= WF_MAP_LESS && op <= WF_MAP_OR);
  return is_truth ? Number::integer(result.value != 0.0 ? 1 : 0) : result;
}

std::string to_string(const Number& number) {
  if (number.exact) return fmt::format("{}", *number.exact);
  if (number.complex) return fmt::format("{}{:+}j", number.value.real(), number.value.imag());
  return fmt::format("{}", number.value.real());
}

}  // namespace wavefuse::core
