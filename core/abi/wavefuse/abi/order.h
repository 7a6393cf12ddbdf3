/* An extension of wf_builder: sorting, and statistics of a window that slides. All take real values. */
#ifndef WAVEFUSE_ABI_ORDER_H
#define WAVEFUSE_ABI_ORDER_H

#include "wavefuse/abi/extensions.h"

#define WF_BUILDER_ORDER "wavefuse.builder-order"
typedef struct wf_builder_order {
  uint32_t size;
  uint32_t reserved;
  /* numpy.sort: ascending, with NaN last. It keeps the dtype. */
  wf_status (*sort)(wf_context*, wf_array, int32_t axis, wf_array* result);
  /* The median of each box that lies wholly inside the array. `box` has a length for each axis. A NaN in a box gives
   * NaN, and an even count the mean of the middle two. */
  wf_status (*median)(wf_context*, wf_array, const int64_t* box, int32_t rank, wf_array* result);
  /* For each place at least `reach` from both ends, the sum of the values from `nearest` to `reach` places away from
   * it. Nothing is ever subtracted, so a large value costs the sums that lack it no accuracy. */
  wf_status (*window_sum)(wf_context*, wf_array, int32_t axis, int64_t nearest, int64_t reach, wf_array* result);
} wf_builder_order;

#endif
