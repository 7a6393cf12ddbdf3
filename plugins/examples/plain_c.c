/* A stage in plain C, written straight against the ABI. It fuses like any other. */
#include <math.h>
#include <stddef.h>

#include "wavefuse/abi.h"

static const wf_param level = {
    .size = sizeof(wf_param),
    .type = WF_PARAM_NUMBER,
    .name = "level",
    .doc = "Values with a smaller magnitude become 0.",
    .fallback = {.kind = WF_VALUE_NUMBER, .real = 0.5},
    .minimum = 0,
    .maximum = INFINITY,
    .flags = WF_PARAM_PRIMARY,
};

/* where(abs(x) < level, 0, x). When a call fails, the host already holds the message. */
static wf_status build(const wf_builder* builder, const wf_array* inputs, int32_t input_count, const wf_value* values,
                       wf_array* result) {
  wf_context* const context = builder->reporter.context;
  wf_array compared[2];
  wf_array chosen[3] = {0, 0, inputs[0]};
  const int failed = builder->map(context, WF_MAP_ABS, inputs, input_count, &compared[0]) ||
                     builder->scalar(context, values[0].real, 0, 0, &compared[1]) ||
                     builder->map(context, WF_MAP_LESS, compared, 2, &chosen[0]) ||
                     builder->scalar(context, 0, 0, 0, &chosen[1]) ||
                     builder->map(context, WF_MAP_WHERE, chosen, 3, result);
  return failed ? WF_FAILED : WF_OK;
}

static const wf_param* const params[] = {&level};

static const wf_stage gate = {
    .size = sizeof(wf_stage),
    .name = "gate",
    .doc = "Silence the values below a level.",
    .params = params,
    .param_count = 1,
    .min_inputs = 1,
    .max_inputs = 1,
    .build = build,
};

static const wf_stage* const stages[] = {&gate};

const wf_plugin* wavefuse_plugin(void) {
  static const wf_plugin plugin = {
      .size = sizeof(wf_plugin), .abi_version = WF_ABI_VERSION, .stages = stages, .stage_count = 1};
  return &plugin;
}
