// wf_builder_events over Builder.
#include "frontend/registry/tables/events_table.hpp"

#include "frontend/registry/tables/crossing.hpp"
#include "ir/events.hpp"
#include "ir/ops/events/excerpt.hpp"

namespace wavefuse::core::crossing {
namespace {

wf_array compact_values(StageCall& call, wf_array values, wf_array keep) {
  call.context.computed = true;
  return builder_of(call).compact(call.node(values), call.node(keep));
}

wf_array sift_values(StageCall& call, const wf_sieve* sieve, const double* settings, std::int32_t setting_count,
                     const wf_array* values, std::int32_t value_count, wf_array keep) {
  const wf_sieve table = grown(list(call, sieve, 1).front());
  if (table.width < 1 || table.begin == nullptr || table.take == nullptr || table.end == nullptr)
    call.invalid("a sieve lacks its width or a function");
  const auto given = list(call, settings, setting_count);
  call.context.computed = true;
  return sift(builder_of(call), {table, {given.begin(), given.end()}, call.stage.library},
              nodes(call, values, value_count), call.node(keep));
}

wf_array excerpt_signal(StageCall& call, wf_array signal, wf_array starts, std::int64_t size) {
  Builder& builder = builder_of(call);
  const bool is_real = !is_complex(builder[call.node(starts)].dtype);
  return builder.apply(op::Excerpt{size}, {call.node(signal), is_real ? builder.cast(starts, DType::float64) : starts});
}

}  // namespace

const wf_builder_events& events_table() {
  static constexpr wf_builder_events table{.size = sizeof table,
                                           .compact = Guarded<compact_values>::run,
                                           .sift = Guarded<sift_values>::run,
                                           .excerpt = Guarded<excerpt_signal>::run};
  return table;
}

}  // namespace wavefuse::core::crossing
