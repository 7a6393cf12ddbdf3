/* The custom primitive: a plugin's own host function or CUDA launch. */
#ifndef WAVEFUSE_ABI_CUSTOM_H
#define WAVEFUSE_ABI_CUSTOM_H

#include "wavefuse/abi/types.h"

/* A dense array in C order: host memory for `host`, device memory for `cuda`. */
typedef struct wf_buffer {
  void* data;
  const int64_t* shape;
  wf_dtype dtype;
  int32_t rank;
} wf_buffer;

typedef struct wf_custom_call {
  uint32_t size;
  int32_t input_count;
  int32_t output_count;
  int32_t split_axis;      /* the axis along which this call is one chunk of a larger array, or -1 */
  int64_t split_offset;    /* the global index of the buffers' first element along it, overlap included */
  const wf_buffer* inputs; /* never written */
  const wf_buffer* outputs;
  void* scratch; /* 256-byte aligned */
  uint64_t scratch_bytes;
  void* stream; /* a cudaStream_t for `cuda`, which queues its work there and does not wait for it */
  wf_reporter reporter;
  /* With `state_bytes`: the state at the start of this call, and where to leave all of it for the end. */
  const void* state_before;
  void* state_after;
  uint64_t state_bytes;
} wf_custom_call;

typedef struct wf_custom {
  uint32_t size;
  int32_t capturable; /* `cuda` may be recorded into a CUDA graph once and replayed */

  /* Passed to the functions, which may run on any thread. The host calls `release` once, even after a failure. */
  void* state;
  void (*release)(void* state);
  wf_status (*host)(void* state, const wf_custom_call*); /* either function may be null, not both */
  wf_status (*cuda)(void* state, const wf_custom_call*);

  /* Scratch is the fixed part, plus the other part for each element of the first input. */
  uint64_t scratch_bytes;
  uint64_t scratch_bytes_per_element;

  /* Bit i: axis i, which all inputs and outputs share, may be cut into chunks. Output element n along such an axis
   * reads inputs n - overlap_before[i] to n + overlap_after[i]. The host discards the results near a cut. */
  uint64_t splittable_axes;
  int64_t overlap_before[WF_MAX_RANK];
  int64_t overlap_after[WF_MAX_RANK];

  /* If not 0, the functions keep that much state along `state_axis`, which all inputs and outputs share. It starts as
   * zeros. Only that axis is then cut, with no overlap, and each chunk starts from the state at its first index. */
  uint64_t state_bytes;
  int64_t state_axis;
} wf_custom;

#endif
