/* What either side may offer beyond its fixed table. It is asked for by name, and the answer is a table, or null if the
 * name is unknown there. A name's table only ever grows at the end. It is valid as long as the table that gave it. */
#ifndef WAVEFUSE_ABI_EXTENSIONS_H
#define WAVEFUSE_ABI_EXTENSIONS_H

#include <stddef.h>

#include "wavefuse/abi/format.h"
#include "wavefuse/abi/stage.h"

/* Asks a wf_builder or a wf_file, which has no `extension` if the host is older than this header. */
#define WF_HOST_EXTENSION(table, name)                                                \
  ((const char*)&(table)->extension - (const char*)(table) < (ptrdiff_t)(table)->size \
       ? (table)->extension((table)->reporter.context, name)                          \
       : NULL)

/* From a wf_stage: it has several results, which a config names with `as: [a, b]`. Its own `build` gives the first. */
#define WF_STAGE_RESULTS "wavefuse.stage-results"
typedef struct wf_stage_results {
  uint32_t size;
  int32_t count;
  /* As wf_stage's, but it fills `count` results. */
  wf_status (*build)(const wf_builder*, const wf_array* inputs, int32_t input_count, const wf_value* values,
                     wf_array* results);
} wf_stage_results;

/* From a wf_builder. */
#define WF_BUILDER_RESULTS "wavefuse.builder-results"
typedef struct wf_builder_results {
  uint32_t size;
  uint32_t reserved;
  /* As wf_builder's, but it gives the stage's first `count` results, and fails if there are fewer. */
  wf_status (*call)(wf_context*, const char* stage, const wf_array* inputs, int32_t input_count,
                    const wf_argument* arguments, int32_t argument_count, int32_t count, wf_array* results);
} wf_builder_results;

/* From a wf_format whose `read` may wait, as on a pipe. */
#define WF_FORMAT_CANCEL "wavefuse.format-cancel"
typedef struct wf_format_cancel {
  uint32_t size;
  uint32_t reserved;
  /* Ends the data: a `read` that waits, and each later one, returns at once with WF_OK and what has arrived. It may be
   * called at any time between `open` and `close`, more than once, from any thread and from a signal handler. */
  void (*cancel)(wf_reader*);
} wf_format_cancel;

/* From a wf_file that is being read. */
#define WF_FILE_LOSS "wavefuse.file-loss"
typedef struct wf_file_loss {
  uint32_t size;
  uint32_t reserved;
  /* Says that `count` indices of the slowest stored axis, from `start`, never arrived, and that `read` gives the value
   * 0 in their place. An index that is reported again is counted once. */
  void (*lost)(wf_context*, int64_t start, int64_t count);
} wf_file_loss;

#endif
