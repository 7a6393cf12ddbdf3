/* A library that cannot be loaded, for the reason that a macro chooses. */
#include "wavefuse/abi.h"

#ifndef NOT_A_PLUGIN

extern wf_status undefined_helper(void);

static wf_status build(const wf_builder* builder, const wf_array* inputs, int32_t count, const wf_value* values,
                       wf_array* result) {
  (void)builder, (void)count, (void)values;
  *result = inputs[0];
#ifdef MISSING_SYMBOL
  return undefined_helper();
#else
  return WF_OK;
#endif
}

const wf_plugin* wavefuse_plugin(void) {
  static wf_stage stage = {.size = sizeof stage, .name = "broken", .min_inputs = 1, .max_inputs = 1, .build = build};
  static const wf_stage* const stages[] = {&stage};
  static wf_plugin plugin = {.size = sizeof plugin, .abi_version = WF_ABI_VERSION, .stages = stages, .stage_count = 1};
#if defined(NEWER_ABI)
  plugin.abi_version = 99;
#elif defined(DUPLICATE_STAGE)
  stage.name = "v1_ramp";
#elif defined(NO_BUILD)
  stage.build = 0;
#endif
  return &plugin;
}

#endif
