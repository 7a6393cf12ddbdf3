/* An extension of wf_builder: the elementwise functions that have no WF_MAP_ constant. */
#ifndef WAVEFUSE_ABI_FUNCTIONS_H
#define WAVEFUSE_ABI_FUNCTIONS_H

#include "wavefuse/abi/extensions.h"

#define WF_BUILDER_FUNCTIONS "wavefuse.builder-functions"
typedef struct wf_builder_functions {
  uint32_t size;
  uint32_t reserved;
  /* As wf_builder's `map`, for the function that a formula calls by this name, such as "tanh" or "clip". */
  wf_status (*map)(wf_context*, const char* name, const wf_array* arguments, int32_t count, wf_array* result);
} wf_builder_functions;

#endif
