// wf_builder over Builder.
#include "frontend/registry/signal_map.hpp"
#include "frontend/registry/stage_formula.hpp"
#include "frontend/registry/tables/builder_order.hpp"
#include "frontend/registry/tables/crossing.hpp"
#include "frontend/registry/tables/events_table.hpp"
#include "frontend/registry/tables/feedback_table.hpp"
#include "ir/named_functions.hpp"
#include "ir/ops/custom.hpp"
#include "ir/ops/map.hpp"
#include "wavefuse/abi/functions.h"
#include "wavefuse/abi/live.h"

namespace wavefuse::core::crossing {
namespace {

using std::int32_t;
using std::int64_t;

// The builder, for an operation that is no view.
Builder& computing(StageCall& call) {
  call.context.computed = true;
  return builder_of(call);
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
    default: call.invalid(fmt::format("{} is not an operation on lengths", op));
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
  // A plugin that cannot see what `stft` left does not mean to remove it, unless it describes another axis altogether.
  if (const Axis old = get_axis(call, x, axis);
      info->size <= first_size<Axis> && copy.frequency == old.frequency && copy.step == old.step) {
    copy.source_step = old.source_step;
    copy_segments(copy, old);
  }
  copy.unit[sizeof copy.unit - 1] = copy.window[sizeof copy.window - 1] = 0;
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
  if (data == nullptr && element_count(sizes) != 0) call.invalid("a constant has no data");
  return builder_of(call).constant(dtype_of(call, dtype), sizes, data);
}

wf_array random(StageCall& call, wf_dtype dtype, const wf_extent* shape, int32_t rank, std::uint32_t seed) {
  return builder_of(call).random(dtype_of(call, dtype), shape_from(call, shape, rank), seed);
}

wf_array formula(StageCall& call, const char* text, wf_array input) {
  if (text == nullptr) call.invalid("a formula is null");
  call.context.computed = true;
  return stage_formula(call, text, call.node(input));
}

wf_array map(StageCall& call, int32_t op, const wf_array* arguments, int32_t count) {
  return signal_map(computing(call), op, nodes(call, arguments, count));
}

wf_array named_map(StageCall& call, const char* name, const wf_array* arguments, int32_t count) {
  const std::string_view wanted = name != nullptr ? name : "";
  for (const NamedFunction& function : named_functions()) {
    if (function.name == wanted) return map(call, function.op, arguments, count);
  }
  reject(fmt::format("this wavefuse has no function '{}'", wanted), "update wavefuse");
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
  return computing(call).fft(call.node(x), option<FftKind>(call, kind, WF_FFT_REAL_INVERSE, "a kind of transform"),
                             integers(call, axes, count), real_length);
}

wf_array reduce(StageCall& call, wf_array x, int32_t op, const int32_t* axes, int32_t count) {
  const Axes over = integers(call, axes, count);
  if (op == WF_REDUCE_ARGMAX) return computing(call).argmax(call.node(x), over);
  return computing(call).reduce(call.node(x), option<ReduceOp>(call, op, WF_REDUCE_MAX, "a reduction"), over);
}

wf_array scan(StageCall& call, wf_array x, int32_t axis, const double* numbers, int32_t count) {
  std::vector<std::array<double, 6>> sections(list(call, numbers, count).size());
  for (std::size_t i = 0; i < sections.size(); ++i) std::copy_n(numbers + 6 * i, 6, sections[i].begin());
  return computing(call).scan(call.node(x), axis, sections);
}

wf_array gather(StageCall& call, wf_array table, wf_array indices, int32_t axis) {
  return builder_of(call).gather(call.node(table), call.node(indices), axis);
}

wf_array scatter(StageCall& call, wf_array values, wf_array bins, int64_t count) {
  return computing(call).scatter(call.node(values), call.node(bins), count);
}

wf_array convolve(StageCall& call, wf_array signal, wf_array taps, const int32_t* axes, int32_t count, int64_t up,
                  int64_t down) {
  return computing(call).convolve(call.node(signal), call.node(taps), integers(call, axes, count), up, down);
}

std::vector<NodeId> custom(StageCall& call, const wf_custom* table, const wf_array* inputs, int32_t input_count,
                           const wf_array_info* const* outputs, int32_t output_count) {
  const auto code = std::make_shared<const CustomCode>(grown(list(call, table, 1).front()), call.stage.library);
  Builder& builder = computing(call);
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

std::vector<NodeId> results_of(StageCall& call, const char* name, const wf_array* inputs, int32_t input_count,
                               const wf_argument* arguments, int32_t argument_count, int32_t count) {
  const StageInfo& stage = call.callee(name != nullptr ? name : "");
  const Arguments checked(stage, list(call, arguments, argument_count).data(), argument_count);
  return call_stage(call.context, stage, nodes(call, inputs, input_count), checked, count);
}

wf_array call_other(StageCall& call, const char* name, const wf_array* inputs, int32_t input_count,
                    const wf_argument* arguments, int32_t argument_count) {
  return results_of(call, name, inputs, input_count, arguments, argument_count, 1).front();
}

wf_array phase_in_turns(StageCall& call, wf_array like, int32_t axis, double step) {
  return call.context.oscillators.turns(builder_of(call), call.node(like), axis, step);
}

const void* extension(wf_context* /*context*/, const char* name) {
  static constexpr wf_builder_results results{.size = sizeof results, .call = Guarded<results_of>::run};
  static constexpr wf_builder_functions functions{.size = sizeof functions, .map = Guarded<named_map>::run};
  static constexpr wf_builder_turns turns{.size = sizeof turns, .turns = Guarded<phase_in_turns>::run};
  static const std::map<std::string_view, const void*> tables{
      {WF_BUILDER_EVENTS, &events_table()}, {WF_BUILDER_FEEDBACK, &feedback_table()},
      {WF_BUILDER_FUNCTIONS, &functions},   {WF_BUILDER_ORDER, order_table()},
      {WF_BUILDER_RESULTS, &results},       {WF_BUILDER_TURNS, &turns}};
  const auto found = name != nullptr ? tables.find(name) : tables.end();
  return found != tables.end() ? found->second : nullptr;
}

}  // namespace

wf_builder builder_table(StageCall& call) {
  return {.size = sizeof(wf_builder),
          .reporter = reporter_for(call),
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
          .call = Guarded<call_other>::run,
          .extension = extension};
}

}  // namespace wavefuse::core::crossing
