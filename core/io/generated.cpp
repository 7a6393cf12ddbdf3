#include "io/generated.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "frontend/entries/build_stages.hpp"
#include "frontend/registry/whole_numbers.hpp"
#include "io/samples/layout.hpp"
#include "ir/ops/views/broadcast.hpp"

namespace wavefuse::core {
namespace {

void collect(const Yaml& tree, const Shape& shape, std::size_t axis, const Scope& scope, std::vector<Number>& numbers) {
  const bool is_list = tree.is(Yaml::Kind::list);
  if (is_list != (axis < shape.size()) || (is_list && std::ssize(tree.items) != shape[axis])) {
    reject_at(tree.location(), fmt::format("'values' is ragged: its first entries have the shape {}", to_string(shape)),
              "lists at the same depth must have the same length");
  }
  if (!is_list) numbers.push_back(scope.number(tree, no_value));
  for (const Yaml& item : tree.items) collect(item, shape, axis + 1, scope, numbers);
}

// Lends the generator's scope the sizes and axes of the inputs that its formula asks about.
void borrow_names(const Formula& formula, const Scope& earlier, Scope& scope) {
  if (formula.kind == Formula::Kind::value) {
    throw FormulaError(formula.offset, fmt::format("'generate' cannot read the value '{}'", formula.name),
                       earlier.params().contains(formula.name)
                           ? fmt::format("a parameter is written ${}", formula.name)
                           : "it is 'random', 'normal', or a formula of index(axis), coord(axis) and numbers");
  }
  if (earlier.has(formula.name) && !scope.has(formula.name)) {
    const NodeId theirs = earlier.find(formula.name, no_value);
    if (theirs == failed_value) throw AlreadyReported();
    const Node& node = earlier.builder()[theirs];
    scope.define(formula.name, placeholder(scope.builder(), shape_of(sizes_of(node.shape)), node.axes));
  }
  for (const Formula& argument : formula.arguments) borrow_names(argument, earlier, scope);
}

void warn_of_rounding(const InputEntry& entry, DType dtype, const Warn& warn) {
  const std::string_view wide = name_of(floating_type(is_complex(dtype), true));
  warn(rounding_warning(fmt::format("give input '{}' 'dtype: {}'", entry.name, wide)), entry.location);
}

// By the method of Box and Muller, with a variance of 1 in each part.
NodeId normal_noise(Builder& builder, DType dtype, const Shape& shape, std::uint32_t seed) {
  const auto of = [&](int op, NodeId x) { return builder.map(op, {x}); };
  const auto with = [&](double number, int op, NodeId x) { return builder.map(op, {builder.scalar(number), x}); };
  const NodeId uniform = builder.random(DType::complex128, shape, seed);
  const NodeId above_zero = with(1, WF_MAP_SUBTRACT, of(WF_MAP_REAL, uniform));
  const NodeId radius = of(WF_MAP_SQRT, with(-2, WF_MAP_MULTIPLY, of(WF_MAP_LOG, above_zero)));
  const NodeId angle = with(2 * std::numbers::pi, WF_MAP_MULTIPLY, of(WF_MAP_IMAG, uniform));
  NodeId turn = of(WF_MAP_COS, angle);
  if (is_complex(dtype)) turn = builder.map(WF_MAP_COMPLEX, {turn, of(WF_MAP_SIN, angle)});
  return builder.cast(builder.map(WF_MAP_MULTIPLY, {turn, radius}), dtype);
}

}  // namespace

void list_values(InputSource& source, const InputEntry& entry, const Scope& earlier, const Warn& warn) {
  Shape shape;
  for (const Yaml* tree = &entry.values; tree->is(Yaml::Kind::list); tree = tree->items.data()) {
    shape.emplace_back(std::ssize(tree->items));
    if (tree->items.empty()) break;
  }
  std::vector<Number> numbers;
  collect(entry.values, shape, 0, earlier, numbers);
  const bool complex = std::any_of(numbers.begin(), numbers.end(), [](const Number& x) { return x.complex; });
  const DType dtype = entry.dtype.value_or(floating_type(complex, false));
  if (complex && !is_complex(dtype)) {
    reject_at(entry.values.location(), fmt::format("complex values do not fit the dtype {}", name_of(dtype)));
  }
  const auto rounds = [](const Number& x) { return rounds_in_single(x.value.real()); };
  if (!entry.dtype && std::ranges::any_of(numbers, rounds)) warn_of_rounding(entry, dtype, warn);
  source.layout = plain_layout(dtype, shape);
  source.stored = std::make_shared<HostBuffer>(numbers.size() * size_of(dtype));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const HostSpan place = source.stored->span().subspan(i * size_of(dtype), size_of(dtype));
    if (dtype == DType::int64 && numbers[i].exact) {
      std::memcpy(place.data(), &*numbers[i].exact, place.size());
      continue;
    }
    const std::span parts(reinterpret_cast<const double*>(&numbers[i].value), is_complex(dtype) ? 2 : 1);
    convert_parts(DType::float64, std::as_bytes(parts), dtype, place);
  }
}

Shape generated_shape(const InputEntry& entry, const Scope& earlier) {
  Shape shape;
  for (const Yaml& item : entry.shape.is(Yaml::Kind::list) ? entry.shape.items : std::vector{entry.shape}) {
    const std::int64_t length = earlier.integer(item, no_value);
    if (length < 0) reject_at(item.location(), fmt::format("a length cannot be {}", length));
    shape.emplace_back(length);
  }
  return shape;
}

void describe_generator(InputSource& source, const InputEntry& entry, int position, const Scope& earlier,
                        const Warn& warn) {
  const auto graph = std::make_shared<Graph>();
  Builder builder(*graph);
  begin_stage(*graph, builder, "generate " + entry.name, entry.location);
  wf_layout& layout = source.layout;
  const Shape shape = logical_shape(layout);
  if (entry.format) {
    at_location(entry.format.location(), [&] { set_datatype(layout, entry.format.text); });
    source.convert_to = entry.dtype;
  } else {
    layout.dtype = static_cast<wf_dtype>(entry.dtype.value_or(DType::float32));
  }

  if (const bool normal = entry.generate.text == "normal"; normal || entry.generate.text == "random") {
    const std::int64_t seed = entry.seed ? earlier.integer(entry.seed, no_value) : position;
    if (seed < 0 || seed > UINT32_MAX) reject_at(entry.seed.location(), "a seed goes from 0 to 2**32 - 1");
    const DType dtype = stored_dtype(layout);
    if (normal && is_integer(dtype)) {
      reject_at(entry.generate.location(), fmt::format("'normal' cannot be stored as {}", name_of(dtype)),
                "generate floating values, and scale them with 'convert'");
    }
    const Shape stored = stored_shape(layout, shape);
    const auto key = static_cast<std::uint32_t>(seed);
    builder.output(normal ? normal_noise(builder, dtype, stored, key) : builder.random(dtype, stored, key));
  } else {
    within_formula(entry.generate, [&] {
      Scope scope(builder, earlier.params());
      borrow_names(parse_formula(entry.generate.text, earlier.params()), earlier, scope);
      const NodeId value = scope.array(entry.generate.text, placeholder(builder, shape, source.axes));
      if (!entry.format && !entry.dtype && is_complex(builder[value].dtype)) layout.dtype = WF_COMPLEX64;
      if (!entry.format && !entry.dtype && rounds_in_single(*graph, value))
        warn_of_rounding(entry, builder[value].dtype, warn);
      builder.output(encode(builder, builder.broadcast(value, shape), layout));
    });
  }
  source.generator = graph;
}

NodeId placeholder(Builder& builder, const Shape& shape, const std::vector<Axis>& axes) {
  return builder.add({op::Broadcast{}, {builder.scalar(0.0)}, DType::float64, shape, axes, -1, true});
}

}  // namespace wavefuse::core
