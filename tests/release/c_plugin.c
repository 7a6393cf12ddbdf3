/* The stage v1_ramp: x * gain + coord(-1), reversed by a custom host function, then the built-in `power`. It touches
 * the start, the middle and the end of the builder's table, and every struct that a stage sees. */
#include <math.h>
#include <stddef.h>

#include "wavefuse/abi.h"

static wf_status reverse(void* state, const wf_custom_call* call) {
  const float* input = call->inputs[0].data;
  float* output = call->outputs[0].data;
  const int64_t length = call->inputs[0].shape[0];
  (void)state;
  for (int64_t i = 0; i < length; ++i) output[i] = input[length - 1 - i];
  return WF_OK;
}

static wf_status build(const wf_builder* builder, const wf_array* inputs, int32_t count, const wf_value* values,
                       wf_array* result) {
  wf_context* context = builder->reporter.context;
  wf_array_info info = {.size = sizeof info};
  wf_axis axis = {.size = sizeof axis};
  const wf_array_info* outputs[] = {&info};
  const wf_custom custom = {.size = sizeof custom, .host = reverse};
  wf_array pair[2] = {inputs[0]};
  (void)count;
  if (builder->describe(context, inputs[0], &info) || builder->get_axis(context, inputs[0], -1, &axis))
    return WF_FAILED;
  if (info.dtype != WF_FLOAT32 || info.rank != 1 || !axis.stated) {
    builder->reporter.fail(context, "it needs a float32 signal with a rate", NULL, NULL);
    return WF_FAILED;
  }
  return builder->scalar(context, values[0].real, 0, 0, &pair[1]) ||
         builder->map(context, WF_MAP_MULTIPLY, pair, 2, &pair[0]) || builder->coord(context, pair[0], -1, &pair[1]) ||
         builder->map(context, WF_MAP_ADD, pair, 2, &pair[0]) ||
         builder->custom(context, &custom, pair, 1, outputs, 1, &pair[1]) ||
         builder->call(context, "power", &pair[1], 1, NULL, 0, result);
}

const wf_plugin* wavefuse_plugin(void) {
  static const wf_param gain = {
      sizeof gain, WF_PARAM_NUMBER, "gain", "A factor.", {WF_VALUE_NUMBER, .real = 1}, -INFINITY, 10};
  static const wf_param* const params[] = {&gain};
  static const wf_stage stage = {sizeof stage, 1, "v1_ramp", "A stage of ABI version 1.", params, 1, 1, build};
  static const wf_stage* const stages[] = {&stage};
  static const wf_plugin plugin = {sizeof plugin, WF_ABI_VERSION, stages, NULL, 1, 0};
  return &plugin;
}
