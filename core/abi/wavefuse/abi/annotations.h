/* Marks on stretches of a recording. */
#ifndef WAVEFUSE_ABI_ANNOTATIONS_H
#define WAVEFUSE_ABI_ANNOTATIONS_H

#include "wavefuse/abi/extensions.h"

/* From a wf_format that can store them. */
#define WF_FORMAT_ANNOTATE "wavefuse.format-annotate"
typedef struct wf_format_annotate {
  uint32_t size;
  uint32_t reserved;
  /* Marks `count` indices of the slowest stored axis, from `start`. It is called before `commit`, in any order. */
  wf_status (*annotate)(wf_writer*, int64_t start, int64_t count, const char* label);
} wf_format_annotate;

#endif
