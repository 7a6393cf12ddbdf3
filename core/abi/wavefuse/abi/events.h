/* Events: axes whose length depends on the data. Such a length is a wf_extent with a symbol, as a pipe's is. */
#ifndef WAVEFUSE_ABI_EVENTS_H
#define WAVEFUSE_ABI_EVENTS_H

#include "wavefuse/abi/extensions.h"

typedef struct wf_sieve_run wf_sieve_run;

/* Host code that turns candidates into events, in order, and may take its time over each. */
typedef struct wf_sieve {
  uint32_t size;
  int32_t width; /* the numbers in an event */
  /* Null if there is no memory. */
  wf_sieve_run* (*begin)(const double* settings, int32_t count);
  /* Each of `count` candidates is its place, and then its values. No later one has a place below `reached`, which in
   * the last call is the length of the axis. It gives the events that have become certain, which stay valid until the
   * next call. It may fail only for lack of memory. */
  wf_status (*take)(wf_sieve_run*, const double* candidates, int64_t count, int64_t reached, int32_t last,
                    const double** events, int64_t* event_count);
  void (*end)(wf_sieve_run*);
} wf_sieve;

/* From a wf_builder. `keep` has one axis, and keeps the places where it is not zero. */
#define WF_BUILDER_EVENTS "wavefuse.builder-events"
typedef struct wf_builder_events {
  uint32_t size;
  uint32_t reserved;
  /* Those places of the last axis. Values that are compacted by one `keep` share a length. */
  wf_status (*compact)(wf_context*, wf_array values, wf_array keep, wf_array* result);
  /* What a sieve makes of those places of real values with one axis, as float64 (width, events). Copies the sieve and
   * its settings. */
  wf_status (*sift)(wf_context*, const wf_sieve*, const double* settings, int32_t setting_count, const wf_array* values,
                    int32_t value_count, wf_array keep, wf_array* result);
  /* Replaces the last axis with (size, starts): the samples from each start, rounded down, with zeros outside. */
  wf_status (*excerpt)(wf_context*, wf_array signal, wf_array starts, int64_t size, wf_array* result);
} wf_builder_events;

#endif
