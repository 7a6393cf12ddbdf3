// wf_builder over Builder: checks what a plugin passes, and lets no exception cross.
#include <fmt/core.h>

#include <span>

#include "registry/stage_call.hpp"

namespace wavefuse::core {
namespace {

using std::int32_t;
using std::int64_t;

StageCall& call_of(wf_context* context) { return *reinterpret_cast<StageCall*>(context); }
Builder& builder_of(const StageCall& call) { return call.context.scope.builder(); }

// Adapts `Result function(StageCall&, Arguments...)` to `wf_status (wf_context*, Arguments..., Result*)`.
template <auto function>
struct Guarded;
template <class Result, class... Parameters, Result (*function)(StageCall&, Parameters...)>
struct Guarded<function> {
  template <class Out>
  static wf_status run(wf_context* context, Parameters... parameters, Out* result) {
    StageCall& call = call_of(context);
    try {
      Result value = function(call, parameters...);
      if constexpr (std::is_same_v<Result, Out>) {
        *result = value;
      } else {
        std::copy(value.begin(), value.end(), result);
      }
      return WF_OK;
    } catch (...) {
      call.failure = std::current_exception();
      return WF_FAILED;
    }
  }
};

[[noreturn]] void invalid(const StageCall& call, std::string_view what) {
  reject(fmt::format("the plugin '{}' built an invalid graph: {}", call.stage.file, what));
}

template <class Item>
std::span<const Item> list(const StageCall& call, const Item* items, int32_t count) {
  if (count < 0 || (count > 0 && items == nullptr)) invalid(call, "a list is null, or its length is negative");
  return {items, static_cast<std::size_t>(count)};
}

std::vector<int> integers(const StageCall& call, const int32_t* items, int32_t count) {
  const auto given = list(call, items, count);
  return {given.begin(), given.end()};
}

std::vector<NodeId> nodes(const StageCall& call, const wf_array* handles, int32_t count) {
  std::vector<NodeId> result = integers(call, handles, count);
  for (const NodeId handle : result) call.node(handle);
  return result;
}

template <class Enum>
Enum option(const StageCall& call, int32_t value, int32_t last, std::string_view what) {
  if (value < 0 || value > last) invalid(call, fmt::format("{} is not {}", value, what));
  return static_cast<Enum>(value);
}
DType dtype_of(const StageCall& call, wf_dtype dtype) { return option<DType>(call, dtype, WF_COMPLEX128, "a dtype"); }

Extent extent_of(const StageCall& call, wf_extent extent) {
  if (extent.symbol == 0) return extent.value;
  const auto& symbols = call.context.symbols;
  if (extent.symbol < 0 || extent.symbol > std::ssize(symbols)) invalid(call, "a length's symbol is made up");
  return symbols[extent.symbol - 1];
}

// Equal lengths get equal handles.
wf_extent handle_of(StageCall& call, const Extent& extent) {
  if (extent.known()) return {extent.value(), 0};
  auto& symbols = call.context.symbols;
  auto found = std::find(symbols.begin(), symbols.end(), extent);
  if (found == symbols.end()) found = symbols.insert(found, extent);
  return {0, found - symbols.begin() + 1};
}

Shape shape_from(const StageCall& call, const wf_extent* extents, int32_t rank) {
  if (rank > WF_MAX_RANK) reject(fmt::format("an array may have {} axes, not {}", WF_MAX_RANK, rank));
  Shape shape;
  for (const wf_extent& extent : list(call, extents, rank)) shape.push_back(extent_of(call, extent));
  return shape;
}

void fail(wf_context* context, const char* message, const char* hint, const char* parameter) {
  StageCall& call = call_of(context);
  const Yaml* source = parameter != nullptr ? call.arguments.source_of(parameter) : nullptr;
  call.failure =
      std::make_exception_ptr(Error(Fault::input, message != nullptr ? message : "it failed",
                                    hint != nullptr ? hint : "", source != nullptr ? source->location() : Location()));
}

void warn(wf_context* context, const char* message) {
  if (message != nullptr) call_of(context).context.warn(message);
}

const char* name_of(wf_context* context, wf_array x) { return call_of(context).context.scope.name_of(x).c_str(); }

wf_extent extent_op(StageCall& call, int32_t op, wf_extent first, wf_extent second) {
  const Extent a = extent_of(call, first);
  const Extent b = extent_of(call, second);
  // clang-format off
  switch (op) {
    case WF_EXTENT_ADD: return handle_of(call, a + b);
    case WF_EXTENT_SUBTRACT: return handle_of(call, a - b);
    case WF_EXTENT_MULTIPLY: return handle_of(call, a * b);
    case WF_EXTENT_DIVIDE: return handle_of(call, a / b);
    case WF_EXTENT_MIN: return handle_of(call, min(a, b));
    case WF_EXTENT_MAX: return handle_of(call, max(a, b));
    default: invalid(call, fmt::format("{} is not an operation on lengths", op));
  }
  // clang-format on
}

int64_t extent_value(StageCall& call, wf_extent extent) { return extent_of(call, extent).value(); }

wf_array_info array_info(StageCall& call, wf_array x) {
  const Node& node = builder_of(call)[call.node(x)];
  wf_array_info info{.size = sizeof info,
                     .dtype = static_cast<wf_dtype>(node.dtype),
                     .rank = node.rank(),
                     .quantity = node.quantity,
                     .inverse_points = node.inverse_points,
                     .weak = node.weak ? 1 : 0};
  for (int axis = 0; axis < node.rank(); ++axis) info.shape[axis] = handle_of(call, node.shape[axis]);
  return info;
}

wf_axis get_axis(StageCall& call, wf_array x, int32_t axis) {
  return builder_of(call)[call.node(x)].axes[builder_of(call).axis_of(x, axis)];
}

wf_array with_axis(StageCall& call, wf_array x, int32_t axis, const wf_axis* info) {
  Axis copy = grown(list(call, info, 1).front());
  copy.unit[sizeof copy.unit - 1] = 0;
  return builder_of(call).with_axis(call.node(x), axis, copy);
}

wf_array with_quantity(StageCall& call, wf_array x, int32_t quantity) {
  return builder_of(call).with_quantity(call.node(x), quantity);
}

wf_array scalar(StageCall& call, double real, double imag, int32_t is_complex) {
  return is_complex != 0 ? builder_of(call).scalar({real, imag}) : builder_of(call).scalar(real);
}

wf_array extent_scalar(StageCall& call, wf_extent extent) { return builder_of(call).length(extent_of(call, extent)); }
wf_array index(StageCall& call, wf_array like, int32_t axis) { return builder_of(call).index(call.node(like), axis); }
wf_array coord(StageCall& call, wf_array like, int32_t axis) { return builder_of(call).coord(call.node(like), axis); }

wf_array constant(StageCall& call, wf_dtype dtype, const int64_t* shape, int32_t rank, const void* data) {
  const auto given = list(call, shape, rank);
  const Sizes sizes(given.begin(), given.end());
  if (data == nullptr && element_count(sizes) != 0) invalid(call, "a constant has no data");
  return builder_of(call).constant(dtype_of(call, dtype), sizes, data);
}

wf_array random(StageCall& call, wf_dtype dtype, const wf_extent* shape, int32_t rank, std::uint32_t seed) {
  return builder_of(call).random(dtype_of(call, dtype), shape_from(call, shape, rank), seed);
}

// One that reads no array takes the input's shape and precision.
wf_array formula(StageCall& call, const char* text, wf_array input) {
  if (text == nullptr) invalid(call, "a formula is null");
  Builder& builder = builder_of(call);
  NodeId result = 0;
  const auto build = [&] { result = call.context.scope.array(text, call.node(input)); };
  const Yaml* source = call.arguments.source_of_text(text);
  source != nullptr ? within_formula(*source, build) : build();
  if (!builder[result].weak || builder[input].weak) return result;

  const Node like = builder[input];
  result = builder.cast(result, floating_type(is_complex(builder[result].dtype), is_double(like.dtype)));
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

wf_array map(StageCall& call, int32_t op, const wf_array* arguments, int32_t count) {
  return builder_of(call).map(op, nodes(call, arguments, count));
}

wf_array cast(StageCall& call, wf_array x, wf_dtype dtype) {
  const DType asked = dtype_of(call, dtype);
  const NodeId result = builder_of(call).cast(call.node(x), asked);
  if (builder_of(call)[result].dtype != asked) call.asked_dtypes[result] = asked;
  return result;
}

wf_array reshape(StageCall& call, wf_array x, const wf_extent* shape, int32_t rank) {
  return builder_of(call).reshape(call.node(x), shape_from(call, shape, rank));
}

wf_array broadcast(StageCall& call, wf_array x, const wf_extent* shape, int32_t rank) {
  return builder_of(call).broadcast(call.node(x), shape_from(call, shape, rank));
}

wf_array transpose(StageCall& call, wf_array x, const int32_t* order, int32_t rank) {
  return builder_of(call).transpose(call.node(x), integers(call, order, rank));
}

wf_array slice(StageCall& call, wf_array x, int32_t axis, wf_extent start, wf_extent count, int64_t step) {
  return builder_of(call).slice(call.node(x), axis, extent_of(call, start), extent_of(call, count), step);
}

wf_array pad(StageCall& call, wf_array x, int32_t axis, wf_extent before, wf_extent after) {
  return builder_of(call).pad(call.node(x), axis, extent_of(call, before), extent_of(call, after));
}

wf_array roll(StageCall& call, wf_array x, int32_t axis, int64_t shift) {
  return builder_of(call).roll(call.node(x), axis, shift);
}

wf_array frame(StageCall& call, wf_array x, int32_t axis, int64_t size, int64_t hop) {
  return builder_of(call).frame(call.node(x), axis, size, hop);
}

wf_array concat(StageCall& call, const wf_array* parts, int32_t count, int32_t axis) {
  return builder_of(call).concat(nodes(call, parts, count), axis);
}

wf_array fft(StageCall& call, wf_array x, int32_t kind, const int32_t* axes, int32_t count, int64_t real_length) {
  return builder_of(call).fft(call.node(x), option<FftKind>(call, kind, WF_FFT_REAL_INVERSE, "a kind of transform"),
                              integers(call, axes, count), real_length);
}

wf_array reduce(StageCall& call, wf_array x, int32_t op, const int32_t* axes, int32_t count) {
  const Axes over = integers(call, axes, count);
  if (op == WF_REDUCE_ARGMAX) return builder_of(call).argmax(call.node(x), over);
  return builder_of(call).reduce(call.node(x), option<ReduceOp>(call, op, WF_REDUCE_MAX, "a reduction"), over);
}

wf_array scan(StageCall& call, wf_array x, int32_t axis, const double* numbers, int32_t count) {
  std::vector<std::array<double, 6>> sections(list(call, numbers, count).size());
  for (std::size_t i = 0; i < sections.size(); ++i) std::copy_n(numbers + 6 * i, 6, sections[i].begin());
  return builder_of(call).scan(call.node(x), axis, sections);
}

wf_array gather(StageCall& call, wf_array table, wf_array indices, int32_t axis) {
  return builder_of(call).gather(call.node(table), call.node(indices), axis);
}

wf_array scatter(StageCall& call, wf_array values, wf_array bins, int64_t count) {
  return builder_of(call).scatter(call.node(values), call.node(bins), count);
}

wf_array convolve(StageCall& call, wf_array signal, wf_array taps, const int32_t* axes, int32_t count, int64_t up,
                  int64_t down) {
  return builder_of(call).convolve(call.node(signal), call.node(taps), integers(call, axes, count), up, down);
}

std::vector<NodeId> custom(StageCall& call, const wf_custom* table, const wf_array* inputs, int32_t input_count,
                           const wf_array_info* const* outputs, int32_t output_count) {
  const auto code = std::make_shared<const CustomCode>(grown(list(call, table, 1).front()), call.stage.library);
  Builder& builder = builder_of(call);
  std::vector<NodeId> arguments = nodes(call, inputs, input_count);
  for (NodeId& x : arguments) {
    // Code that asked for single precision may be able to read nothing else.
    const auto asked = call.asked_dtypes.find(x);
    if (asked == call.asked_dtypes.end()) continue;
    x = builder.add({op::Map{ScalarOp::cast}, {x}, asked->second, builder[x].shape, builder[x].axes});
  }
  std::vector<std::pair<DType, Shape>> results;
  for (const wf_array_info* output : list(call, outputs, output_count)) {
    const wf_array_info info = grown(list(call, output, 1).front());
    results.emplace_back(dtype_of(call, info.dtype), shape_from(call, info.shape, info.rank));
  }
  return builder.custom(code, arguments, results);
}

wf_array call_other(StageCall& call, const char* name, const wf_array* inputs, int32_t input_count,
                    const wf_argument* arguments, int32_t argument_count) {
  const StageInfo& stage = call.context.registry.stage(name != nullptr ? name : "");
  const Arguments checked(stage, list(call, arguments, argument_count).data(), argument_count);
  return call_stage(call.context, stage, nodes(call, inputs, input_count), checked);
}

}  // namespace

wf_builder builder_table(StageCall& call) {
  return {.size = sizeof(wf_builder),
          .reporter = {reinterpret_cast<wf_context*>(&call), fail, warn},
          .extent_op = Guarded<extent_op>::run,
          .extent_value = Guarded<extent_value>::run,
          .describe = Guarded<array_info>::run,
          .name_of = name_of,
          .get_axis = Guarded<get_axis>::run,
          .with_axis = Guarded<with_axis>::run,
          .with_quantity = Guarded<with_quantity>::run,
          .scalar = Guarded<scalar>::run,
          .extent_scalar = Guarded<extent_scalar>::run,
          .index = Guarded<index>::run,
          .coord = Guarded<coord>::run,
          .constant = Guarded<constant>::run,
          .random = Guarded<random>::run,
          .formula = Guarded<formula>::run,
          .map = Guarded<map>::run,
          .cast = Guarded<cast>::run,
          .reshape = Guarded<reshape>::run,
          .broadcast = Guarded<broadcast>::run,
          .transpose = Guarded<transpose>::run,
          .slice = Guarded<slice>::run,
          .pad = Guarded<pad>::run,
          .roll = Guarded<roll>::run,
          .frame = Guarded<frame>::run,
          .concat = Guarded<concat>::run,
          .fft = Guarded<fft>::run,
          .reduce = Guarded<reduce>::run,
          .scan = Guarded<scan>::run,
          .gather = Guarded<gather>::run,
          .scatter = Guarded<scatter>::run,
          .convolve = Guarded<convolve>::run,
          .custom = Guarded<custom>::run,
          .call = Guarded<call_other>::run};
}

}  // namespace wavefuse::core
