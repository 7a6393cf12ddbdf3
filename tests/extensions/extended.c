/* Every extension, from plain C. extended.cpp does the same with the SDK. */
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "wavefuse/abi.h"

static wf_status build_parts(const wf_builder* builder, const wf_array* inputs, int32_t count, const wf_value* values,
                             wf_array* results) {
  wf_context* const context = builder->reporter.context;
  (void)values;
  return builder->map(context, WF_MAP_REAL, inputs, count, &results[0]) ||
         builder->map(context, WF_MAP_IMAG, inputs, count, &results[1]) ||
         builder->map(context, WF_MAP_ABS, inputs, count, &results[2]);
}

static wf_status build_first_part(const wf_builder* builder, const wf_array* inputs, int32_t count,
                                  const wf_value* values, wf_array* result) {
  (void)values;
  return builder->map(builder->reporter.context, WF_MAP_REAL, inputs, count, result);
}

static const void* parts_extension(const char* name) {
  static const wf_stage_results results = {sizeof results, 3, build_parts};
  return strcmp(name, WF_STAGE_RESULTS) == 0 ? &results : NULL;
}

static wf_status build_second_part(const wf_builder* builder, const wf_array* inputs, int32_t count,
                                   const wf_value* values, wf_array* result) {
  const wf_builder_results* several = WF_HOST_EXTENSION(builder, WF_BUILDER_RESULTS);
  wf_array parts[2];
  (void)values;
  if (several == NULL || WF_HOST_EXTENSION(builder, "unheard-of") != NULL) return WF_FAILED;
  if (several->call(builder->reporter.context, "parts", inputs, count, NULL, 0, 2, parts)) return WF_FAILED;
  *result = parts[1];
  return WF_OK;
}

/* A source that gives 1 to 20, loses 5 to 7 and 12, and then ends, or with `select: wait` waits to be cancelled. */
struct wf_reader {
  const wf_file* file;
  atomic_int cancelled;
};

static wf_status open_source(const wf_file* file, wf_layout* layout, wf_axis* const* axes, uint32_t* flags,
                             wf_reader** result) {
  (void)axes, (void)flags;
  if (WF_HOST_EXTENSION(file, "unheard-of") != NULL || (*result = calloc(1, sizeof **result)) == NULL) return WF_FAILED;
  (*result)->file = file;
  layout->dtype = WF_FLOAT32;
  layout->rank = 1;
  layout->shape[0] = -1;
  return WF_OK;
}

static wf_status read_source(wf_reader* reader, int32_t axis, int64_t start, int64_t count, void* data, int64_t* got) {
  const wf_file* const file = reader->file;
  const wf_file_loss* loss = WF_HOST_EXTENSION(file, WF_FILE_LOSS);
  (void)axis;
  for (*got = 0; *got < count && start + *got < 20; ++*got) {
    const int64_t i = start + *got;
    if (i >= 4 && i < 7) loss->lost(file->reporter.context, 4, 3);
    if (i == 11) loss->lost(file->reporter.context, 11, 1);
    ((float*)data)[*got] = (i >= 4 && i < 7) || i == 11 ? 0 : (float)(i + 1);
  }
  if (*got == count || file->select == NULL) return WF_OK;
  file->reporter.warn(file->reporter.context, "waiting");
  while (!reader->cancelled) poll(NULL, 0, 1);
  return WF_OK;
}

static void close_source(wf_reader* reader) { free(reader); }
static void cancel_source(wf_reader* reader) { reader->cancelled = 1; }

static const void* source_extension(const char* name) {
  static const wf_format_cancel cancelling = {sizeof cancelling, 0, cancel_source};
  return strcmp(name, WF_FORMAT_CANCEL) == 0 ? &cancelling : NULL;
}

const wf_plugin* wavefuse_plugin(void) {
  static const wf_stage parts = {sizeof parts, 0, "parts", NULL, NULL, 1, 1, build_first_part, parts_extension};
  static const wf_stage second = {sizeof second, 0, "second_part", NULL, NULL, 1, 1, build_second_part};
  static const wf_stage* const stages[] = {&parts, &second};
  static const char* const extensions[] = {".live"};
  static const wf_format source = {.size = sizeof source,
                                   .extension_count = 1,
                                   .name = "live",
                                   .extensions = extensions,
                                   .open = open_source,
                                   .read = read_source,
                                   .close = close_source,
                                   .extension = source_extension};
  static const wf_format* const formats[] = {&source};
  static const wf_plugin plugin = {sizeof plugin, WF_ABI_VERSION, stages, formats, 2, 1};
  return &plugin;
}
