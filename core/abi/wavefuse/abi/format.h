/* File formats. Readers and writers move stored samples in pieces; the host decodes and encodes them in the graph. */
#ifndef WAVEFUSE_ABI_FORMAT_H
#define WAVEFUSE_ABI_FORMAT_H

#include "wavefuse/abi/types.h"

/* How an array is stored: densely, in native byte order, with its axes in some order. */
typedef struct wf_layout {
  uint32_t size;
  wf_dtype dtype; /* of the stored elements */
  int32_t rank;
  int32_t pairs;              /* each value is two real elements: I, then Q */
  int64_t shape[WF_MAX_RANK]; /* as users index it; -1 for the slowest stored axis if its length is not known */
  int32_t order[WF_MAX_RANK]; /* the axes, from the slowest stored to the fastest */
  int32_t scaled;             /* a value is (element - offset) * scale; otherwise it is the element itself */
  int32_t quantity;
  double offset;
  double scale;
} wf_layout;

/* The file replaces the one that the entry's `select` or `format` was written for, so they apply only where needed. */
enum { WF_INHERITED_SELECT = 1, WF_INHERITED_FORMAT = 2 };

/* One file that is being read or written. Valid until its reader or writer is closed. */
typedef struct wf_file {
  uint32_t size;
  uint32_t inherited;
  wf_reporter reporter;
  const char* path;   /* "-" is standard input or output */
  const char* name;   /* of the config's entry */
  const char* select; /* the entry's `select` and `format`, or null */
  const char* format;
  /* For writers: where to really write the file `path`, or a companion of it. The host moves it into place after
   * `commit`, and removes it otherwise. Null on failure. */
  const char* (*writable_path)(wf_context*, const char* path);
  /* For `list`: reports one variable. */
  void (*found)(wf_context*, const char* name, const wf_layout*);
  /* A table of abi/extensions.h, or null. Ask through WF_HOST_EXTENSION. */
  const void* (*extension)(wf_context*, const char* name);
} wf_file;

enum {
  WF_READ_SEEKS = 1,     /* any range along any axis; otherwise only consecutive ranges of the slowest stored axis */
  WF_READ_CONCURRENT = 2 /* `read` may run on several threads at once */
};

typedef struct wf_reader wf_reader;
typedef struct wf_writer wf_writer;

/* Each `axes` is WF_MAX_RANK pointers. For `open` they point at defaults, which it overwrites with what it knows. */
typedef struct wf_format {
  uint32_t size;
  int32_t extension_count;
  const char* name;
  const char* doc;
  const char* const* extensions; /* lower case, with the dot. "" takes pipes, and other files that have a `format` */

  /* Null if the format cannot be read. */
  wf_status (*open)(const wf_file*, wf_layout* layout, wf_axis* const* axes, uint32_t* flags, wf_reader** result);
  /* Fills `data` with `count` indices of `axis` from `start`, in stored order. Gives fewer only at the end.
   * An array of rank 0 is read as one index of axis 0. */
  wf_status (*read)(wf_reader*, int32_t axis, int64_t start, int64_t count, void* data, int64_t* got);
  void (*close)(wf_reader*);
  /* Null unless a file can hold several arrays. */
  wf_status (*list)(const wf_file*);

  /* Null if the format cannot be written. Checks that the array can be stored, and changes `layout` to the one in
   * which `append` wants it. Touches no file. It arrives as its own dtype in C order, except that an axis that is
   * produced in chunks comes first. A format that keeps that axis first is given the chunks as they come. */
  wf_status (*negotiate)(const wf_file*, wf_layout* layout, const wf_axis* const* axes);
  wf_status (*create)(const wf_file*, const wf_layout* layout, const wf_axis* const* axes, wf_writer** result);
  /* Adds `count` indices of the slowest stored axis. */
  wf_status (*append)(wf_writer*, int64_t count, const void* data);
  /* Exactly one of these is called, and it frees the writer. */
  wf_status (*commit)(wf_writer*);
  void (*abort)(wf_writer*);
  /* Optional. Makes the next `append` start at this index. It lets several processes write one array of known shape to
   * a regular file: each creates a writer for the same paths before any appends, adds its own ranges, and commits. */
  wf_status (*seek)(wf_writer*, int64_t index);

  /* Optional. A table of abi/extensions.h, or null. */
  const void* (*extension)(const char* name);
} wf_format;

#endif
