#include "runtime/generated.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "registry/build_stages.hpp"
#include "runtime/layout.hpp"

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
                           : "it is 'random', or a formula of index(axis), coord(axis) and numbers");
  }
  if (earlier.has(formula.name) && !scope.has(formula.name)) {
    const NodeId theirs = earlier.find(formula.name, no_value);
    if (theirs == failed_value) throw AlreadyReported();
    const Node& node = earlier.builder()[theirs];
    scope.define(formula.name, placeholder(scope.builder(), shape_of(sizes_of(node.shape)), node.axes));
  }
  for (const Formula& argument : formula.arguments) borrow_names(argument, earlier, scope);
}

}  // namespace

void list_values(InputSource& source, const InputEntry& entry, const Scope& earlier) {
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

void describe_generator(InputSource& source, const InputEntry& entry, int position, const Scope& earlier) {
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

  if (entry.generate.text == "random") {
    const std::int64_t seed = entry.seed ? earlier.integer(entry.seed, no_value) : position;
    if (seed < 0 || seed > UINT32_MAX) reject_at(entry.seed.location(), "a seed goes from 0 to 2**32 - 1");
    builder.output(builder.random(stored_dtype(layout), stored_shape(layout, shape), static_cast<std::uint32_t>(seed)));
  } else {
    within_formula(entry.generate, [&] {
      Scope scope(builder, earlier.params());
      borrow_names(parse_formula(entry.generate.text, earlier.params()), earlier, scope);
      const NodeId value = scope.array(entry.generate.text, placeholder(builder, shape, source.axes));
      if (!entry.format && !entry.dtype && is_complex(builder[value].dtype)) layout.dtype = WF_COMPLEX64;
      builder.output(encode(builder, builder.broadcast(value, shape), layout));
    });
  }
  source.generator = graph;
}

NodeId placeholder(Builder& builder, const Shape& shape, const std::vector<Axis>& axes) {
  return builder.add({op::Broadcast{}, {builder.scalar(0.0)}, DType::float64, shape, axes, -1, true});
}

}  // namespace wavefuse::core
