/* From a wf_builder: loops, and recurrences along an axis. */
#ifndef WAVEFUSE_ABI_FEEDBACK_H
#define WAVEFUSE_ABI_FEEDBACK_H

#include "wavefuse/abi/stage.h"

#define WF_BUILDER_FEEDBACK "wavefuse.builder-feedback"

/* The functions that describe a round or a step may be called more than once. The arrays that they are given, and all
 * that is made of those, are valid only until they return. */

typedef struct wf_loop {
  uint32_t size;
  int32_t count; /* of carried values */
  const wf_array* first;
  int64_t times;
  void* closure;
  /* Fills `next`. It may set `until` to one number, which ends the loop after a round in which it is not zero. */
  wf_status (*round)(void* closure, const wf_array* carried, wf_array iteration, wf_array* next, wf_array* until);
} wf_loop;

/* A width of 0 is a plain number. Any other is a vector: of an input's most recent samples, the oldest first, or of
 * states that all start at `array`. */
typedef struct wf_step_value {
  wf_array array;
  int32_t width;
} wf_step_value;

/* The same step, compiled, for a recurrence with no vectors. `advance` takes one row through `count` samples. A complex
 * value is two real ones: two entries of `inputs` or `results`, and two numbers of `states`. It may run on any thread,
 * for several rows at once. The host calls `release` once, even after a failure. */
typedef struct wf_native_step {
  void* closure;
  void (*release)(void* closure);
  void (*advance)(const void* closure, double* states, const double* const* inputs, double* const* results,
                  int64_t count);
} wf_native_step;

typedef struct wf_recurrence {
  uint32_t size;
  int32_t axis; /* of the first input. The others broadcast against it. */
  int32_t input_count;
  int32_t state_count;
  int32_t result_count;
  int32_t reserved;
  const wf_step_value* inputs;
  const wf_step_value* states; /* their first values */
  void* closure;
  /* Fills `results` and `next`, with maps and with sums of vectors, in double precision. */
  wf_status (*step)(void* closure, const wf_array* samples, const wf_array* states, wf_array* results, wf_array* next);
  wf_native_step native; /* may be zeros */
} wf_recurrence;

typedef struct wf_builder_feedback {
  uint32_t size;
  uint32_t reserved;
  /* Gives the last carried values, and then the number of rounds that ran. */
  wf_status (*repeat)(wf_context*, const wf_loop*, wf_array* results);
  /* The results have the first input's precision. */
  wf_status (*recur)(wf_context*, const wf_recurrence*, wf_array* results);
} wf_builder_feedback;

#endif
