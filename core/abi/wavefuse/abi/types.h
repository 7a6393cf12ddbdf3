/* Types that stages and file formats share. */
#ifndef WAVEFUSE_ABI_TYPES_H
#define WAVEFUSE_ABI_TYPES_H

#include <stdint.h>

#define WF_MAX_RANK 16

/* After WF_FAILED from the host, the host holds the message, and the plugin returns WF_FAILED in turn.
 * A plugin that fails by itself calls `fail` first. */
typedef int32_t wf_status;
enum { WF_OK = 0, WF_FAILED = 1 };

/* The dtypes, numbered from 0 in this order: the constant, the name, the type of a part, and how many parts it has. */
#define WF_DTYPES(ROW)                   \
  ROW(WF_INT8, int8, int8_t, 1)          \
  ROW(WF_INT16, int16, int16_t, 1)       \
  ROW(WF_INT32, int32, int32_t, 1)       \
  ROW(WF_INT64, int64, int64_t, 1)       \
  ROW(WF_UINT8, uint8, uint8_t, 1)       \
  ROW(WF_UINT16, uint16, uint16_t, 1)    \
  ROW(WF_UINT32, uint32, uint32_t, 1)    \
  ROW(WF_FLOAT32, float32, float, 1)     \
  ROW(WF_FLOAT64, float64, double, 1)    \
  ROW(WF_COMPLEX64, complex64, float, 2) \
  ROW(WF_COMPLEX128, complex128, double, 2)

typedef int32_t wf_dtype;
#define WF_DTYPE_CONSTANT(constant, name, part, parts) constant,
enum { WF_DTYPES(WF_DTYPE_CONSTANT) };
#undef WF_DTYPE_CONSTANT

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
  double centre;         /* the radio frequency that 0 Hz stands for, or 0; for plots and file metadata */
  int64_t source_length; /* the length of the signal that this axis was cut from, or 0; set by stages */

  /* These describe a frequency axis. */
  int32_t frequency;
  int32_t one_sided;
  int64_t transform_length;
  double signal_origin; /* the origin before the forward transform */
  int32_t norm;
  int32_t reserved;

  /* The rest is what `stft` leaves for its inverse, and otherwise 0. */
  double source_step;     /* on its time axis: the step of the signal */
  int64_t segment_length; /* on its frequency axis: samples in a segment, before any padding */
  int64_t segment_hop;
  double window_parameter; /* such as a Kaiser window's beta */
  char window[16];         /* its name, as the stage takes it */
} wf_axis;

typedef struct wf_context wf_context;

/* How a plugin reports. `parameter` names the config key to point at. It and `hint` may be null. */
typedef struct wf_reporter {
  wf_context* context;
  void (*fail)(wf_context*, const char* message, const char* hint, const char* parameter);
  void (*warn)(wf_context*, const char* message);
} wf_reporter;

#endif
