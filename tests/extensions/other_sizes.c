/* A plugin whose structs are shorter or longer than the host's. What lies past a stated size is never zero. */
#include <string.h>

#include "wavefuse/abi.h"

enum { unused = 0x55 };

/* Room for any struct, and for what a later version might add to it. */
typedef union {
  uint32_t size;
  wf_axis axis;
  wf_array_info info;
  unsigned char bytes[1024];
} Room;

static Room room_of(size_t size) {
  Room room;
  memset(&room, unused, sizeof room);
  room.size = (uint32_t)size;
  return room;
}

static int is_untouched(const Room* room, size_t from) {
  for (size_t i = from; i < sizeof *room; ++i) {
    if (room->bytes[i] != unused) return 0;
  }
  return room->size == from;
}

#define REQUIRE(condition)                                     \
  do                                                           \
    if (!(condition)) {                                        \
      builder->reporter.fail(context, #condition, NULL, NULL); \
      return WF_FAILED;                                        \
    }                                                          \
  while (0)

/* Its result is its input, with a step of 3 and no origin. */
static wf_status build(const wf_builder* builder, const wf_array* inputs, int32_t count, const wf_value* values,
                       wf_array* result) {
  wf_context* const context = builder->reporter.context;
  const size_t short_info = offsetof(wf_array_info, shape);
  const size_t short_axis = offsetof(wf_axis, origin);
  (void)count, (void)values;

  Room room = room_of(short_info);
  REQUIRE(!builder->describe(context, *inputs, &room.info) && room.info.rank == 1 && is_untouched(&room, short_info));
  room = room_of(sizeof room);
  REQUIRE(!builder->describe(context, *inputs, &room.info) && is_untouched(&room, sizeof room.info));
  room = room_of(sizeof room);
  REQUIRE(!builder->get_axis(context, *inputs, 0, &room.axis) && is_untouched(&room, sizeof room.axis));
  room = room_of(0);
  REQUIRE(!builder->get_axis(context, *inputs, 0, &room.axis) && is_untouched(&room, offsetof(wf_axis, source_step)));
  room.size = sizeof room;
  REQUIRE(!builder->with_axis(context, *inputs, 0, &room.axis, result));
  room = room_of(short_axis);
  REQUIRE(!builder->get_axis(context, *inputs, 0, &room.axis) && room.axis.step == 1 &&
          is_untouched(&room, short_axis));
  room.axis.step = 3;
  return builder->with_axis(context, *inputs, 0, &room.axis, result);
}

/* The first release took no notice of a result's `size`, so its plugins may pass any. This one copies the last axis. */
static wf_status build_as_first_released(const wf_builder* builder, const wf_array* inputs, int32_t count,
                                         const wf_value* values, wf_array* result) {
  wf_context* const context = builder->reporter.context;
  Room room = room_of(1000);
  (void)count, (void)values;
  REQUIRE(!builder->get_axis(context, *inputs, -1, &room.axis) && is_untouched(&room, offsetof(wf_axis, source_step)));
  return builder->with_axis(context, *inputs, -1, &room.axis, result);
}

/* Every file holds 1, 2, 3 at a step of 3. The scale and the origin lie past the stated sizes. */
static wf_status open_file(const wf_file* file, wf_layout* layout, wf_axis* const* axes, uint32_t* flags,
                           wf_reader** result) {
  (void)file, (void)flags, (void)result;
  *layout = (wf_layout){offsetof(wf_layout, scaled), WF_FLOAT32, 1, 0, {3}, .scaled = 1, .scale = 1000};
  *axes[0] = (wf_axis){offsetof(wf_axis, origin), 1, 3, .origin = 1000};
  return WF_OK;
}

static wf_status read_file(wf_reader* reader, int32_t axis, int64_t start, int64_t count, void* data, int64_t* got) {
  (void)reader, (void)axis;
  for (*got = 0; *got < count; ++*got) ((float*)data)[*got] = (float)(start + *got + 1);
  return WF_OK;
}

static void close_file(wf_reader* reader) { (void)reader; }

const wf_plugin* wavefuse_plugin(void) {
  static const char* const extensions[] = {".sizes"};
  static struct {
    wf_stage table;
    char later[64];
  } longer = {{sizeof longer, 0, "longer", NULL, NULL, 1, 1, build}};
  static wf_stage shorter = {offsetof(wf_stage, extension), 0, "shorter", NULL, NULL, 1, 1, build_as_first_released};
  static wf_format format = {offsetof(wf_format, list), 1, "sizes", NULL, extensions, open_file, read_file, close_file};
  static const wf_stage* const stages[] = {&longer.table, &shorter};
  static const wf_format* const formats[] = {&format};
  static struct {
    wf_plugin table;
    char later[64];
  } plugin = {{sizeof plugin, WF_ABI_VERSION, stages, formats, 2, 1}};
  memset(longer.later, unused, sizeof longer.later);
  memset(plugin.later, unused, sizeof plugin.later);
  memset((char*)&shorter + shorter.size, unused, sizeof shorter - shorter.size);
  memset((char*)&format + format.size, unused, sizeof format - format.size);
  return &plugin.table;
}
