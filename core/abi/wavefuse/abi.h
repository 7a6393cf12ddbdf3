/* The wavefuse plugin ABI. A plugin exports one function, wavefuse_plugin.
 *
 * - A struct that starts with `size` only ever grows at the end. Its writer sets `size` to sizeof, and its reader
 *   treats a missing tail as zero. Every other struct is frozen.
 * - The side that lends such a struct to be filled sets `size` first. The other writes no more than that, and leaves in
 *   `size` how much it wrote.
 * - New abilities are extensions, which each side asks the other for by name: see abi/extensions.h.
 * - Pointers passed to a call are valid until it returns, unless a comment says otherwise. Whoever allocates frees.
 * - Text is UTF-8 and ends in NUL. No exception crosses.
 */
#ifndef WAVEFUSE_ABI_H
#define WAVEFUSE_ABI_H

#include "wavefuse/abi/extensions.h"
#include "wavefuse/abi/feedback.h"
#include "wavefuse/abi/format.h"
#include "wavefuse/abi/stage.h"

#define WF_ABI_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

typedef struct wf_plugin {
  uint32_t size;
  uint32_t abi_version;
  const wf_stage* const* stages;
  const wf_format* const* formats;
  int32_t stage_count;
  int32_t format_count;
} wf_plugin;

/* The result, and all that it points to, stays valid until the library is unloaded. Callable from any thread. */
__attribute__((visibility("default"))) const wf_plugin* wavefuse_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
