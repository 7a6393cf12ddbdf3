/* Types that stages and file formats share. */
#ifndef WAVEFUSE_ABI_TYPES_H
#define WAVEFUSE_ABI_TYPES_H

#include <stdint.h>

#define WF_MAX_RANK 16

/* After WF_FAILED from the host, the host holds the message, and the plugin returns WF_FAILED in turn.
 * A plugin that fails by itself calls `fail` first. */
typedef int32_t wf_status;
enum { WF_OK = 0, WF_FAILED = 1 };

typedef int32_t wf_dtype;
enum {
  WF_INT8,
  WF_INT16,
  WF_INT32,
  WF_INT64,
  WF_UINT8,
  WF_UINT16,
  WF_UINT32,
  WF_FLOAT32,
  WF_FLOAT64,
  WF_COMPLEX64,
  WF_COMPLEX128
};

enum { WF_NORM_NONE, WF_NORM_BACKWARD, WF_NORM_ORTHO, WF_NORM_FORWARD };

/* What an array's values measure, where a stage has said so. */
enum { WF_QUANTITY_UNKNOWN, WF_QUANTITY_AMPLITUDE, WF_QUANTITY_POWER, WF_QUANTITY_DECIBEL };

/* The coordinate of index i is origin + step * i, less `period` if wrap > 0 and i >= wrap. */
typedef struct wf_axis {
  uint32_t size;
  int32_t stated; /* the step came from a file or a config, and is not the default of 1 */
  double step;
  double origin;
  char unit[32];
  int64_t wrap;
  double period;
  double centre;         /* a recording's centre frequency in Hz, for plots and file metadata */
  int64_t source_length; /* the length of the signal that this axis was cut from, or 0; set by stages */

  /* The rest describes a frequency axis. */
  int32_t frequency;
  int32_t one_sided;
  int64_t transform_length;
  double signal_origin; /* the origin before the forward transform */
  int32_t norm;
  int32_t reserved;
} wf_axis;

typedef struct wf_context wf_context;

/* How a plugin reports. `parameter` names the config key to point at. It and `hint` may be null. */
typedef struct wf_reporter {
  wf_context* context;
  void (*fail)(wf_context*, const char* message, const char* hint, const char* parameter);
  void (*warn)(wf_context*, const char* message);
} wf_reporter;

#endif
