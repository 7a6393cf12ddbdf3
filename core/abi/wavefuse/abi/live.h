/* Extensions for runs that go on while their parameters change. abi/extensions.h says how they are asked for. */
#ifndef WAVEFUSE_ABI_LIVE_H
#define WAVEFUSE_ABI_LIVE_H

#include "wavefuse/abi/extensions.h"

/* From a wf_builder. */
#define WF_BUILDER_TURNS "wavefuse.builder-turns"
typedef struct wf_builder_turns {
  uint32_t size;
  uint32_t reserved;
  /* An oscillator's phase in turns: `step` times wf_builder's `index`. If `step` changes during a run, the phase goes
   * on from where it was. */
  wf_status (*turns)(wf_context*, wf_array like, int32_t axis, double step, wf_array* result);
} wf_builder_turns;

/* What an input asks of its source. */
typedef struct wf_tuning {
  uint32_t size;
  uint32_t reserved;
  const char* address; /* the file's `path`, with the parameters' present values in it */
  double rate;         /* samples a second, or 0 if the input gives none */
  double center;       /* in Hz, or 0 */
} wf_tuning;

/* From a wf_format that reads addresses, and so lists a scheme such as "udp://" among its `extensions`. Its `open` only
 * describes the data, and opens no socket and no device. */
#define WF_FORMAT_SOURCE "wavefuse.format-source"
typedef struct wf_format_source {
  uint32_t size;
  uint32_t reserved;
  /* Fails if the source could not be tuned so. It changes nothing, and may run on any thread, beside any other call. */
  wf_status (*check)(wf_reader*, const wf_tuning*);
  /* Takes a tuning that has passed `check`. The first call comes before any `read`, and starts receiving. */
  wf_status (*tune)(wf_reader*, const wf_tuning*);
} wf_format_source;

#endif
