/* Two formats of unknown length. ".stuck" reads float32 through stdio and cannot be cancelled, like any reader from
 * before that extension. ".lossy" gives 1000 samples, of which it reports 150 as lost. */
#include <stdio.h>
#include <string.h>

#include "wavefuse/abi.h"

static void describe(wf_layout* layout) {
  layout->dtype = WF_FLOAT32;
  layout->rank = 1;
  layout->shape[0] = -1;
}

static wf_status open_stuck(const wf_file* file, wf_layout* layout, wf_axis* const* axes, uint32_t* flags,
                            wf_reader** result) {
  (void)axes;
  describe(layout);
  *flags = 0;
  *result = (wf_reader*)fopen(file->path, "rb");
  return *result != NULL ? WF_OK : WF_FAILED;
}

static wf_status read_stuck(wf_reader* reader, int32_t axis, int64_t start, int64_t count, void* data, int64_t* got) {
  (void)axis;
  (void)start;
  *got = (int64_t)fread(data, sizeof(float), (size_t)count, (FILE*)reader);
  return WF_OK;
}

static void close_stuck(wf_reader* reader) { fclose((FILE*)reader); }

static wf_status open_lossy(const wf_file* file, wf_layout* layout, wf_axis* const* axes, uint32_t* flags,
                            wf_reader** result) {
  (void)axes;
  describe(layout);
  *flags = 0;
  *result = (wf_reader*)file;
  return WF_OK;
}

static wf_status read_lossy(wf_reader* reader, int32_t axis, int64_t start, int64_t count, void* data, int64_t* got) {
  const wf_file* const file = (const wf_file*)reader;
  const wf_file_loss* const loss = WF_HOST_EXTENSION(file, WF_FILE_LOSS);
  const int64_t gaps[][2] = {{500, 30}, {100, 50}, {120, 100}, {505, 5}};
  (void)axis;
  for (size_t i = 0; i < sizeof gaps / sizeof *gaps; ++i) loss->lost(file->reporter.context, gaps[i][0], gaps[i][1]);
  *got = count < 1000 - start ? count : 1000 - start;
  memset(data, 0, (size_t)*got * sizeof(float));
  return WF_OK;
}

static void close_lossy(wf_reader* reader) { (void)reader; }

const wf_plugin* wavefuse_plugin(void) {
  static const char* const extensions[] = {".stuck", ".lossy"};
  static const wf_format stuck = {sizeof stuck, 1, "stuck", "", extensions, open_stuck, read_stuck, close_stuck};
  static const wf_format lossy = {sizeof lossy, 1, "lossy", "", extensions + 1, open_lossy, read_lossy, close_lossy};
  static const wf_format* const formats[] = {&stuck, &lossy};
  static const wf_plugin plugin = {sizeof plugin, WF_ABI_VERSION, NULL, formats, 0, 2};
  return &plugin;
}
