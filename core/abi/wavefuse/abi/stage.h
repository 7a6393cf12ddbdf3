/* Stages, and the builder through which they describe their work. */
#ifndef WAVEFUSE_ABI_STAGE_H
#define WAVEFUSE_ABI_STAGE_H

#include "wavefuse/abi/custom.h"
#include "wavefuse/abi/types.h"

/* A length. With symbol 0 it is `value`. Otherwise it depends on a length that is not known yet, as on a pipe. */
typedef struct wf_extent {
  int64_t value;
  int64_t symbol;
} wf_extent;

/* Division rounds down. */
enum { WF_EXTENT_ADD, WF_EXTENT_SUBTRACT, WF_EXTENT_MULTIPLY, WF_EXTENT_DIVIDE, WF_EXTENT_MIN, WF_EXTENT_MAX };

/* An immutable array in the graph, valid until the stage's `build` returns. */
typedef int32_t wf_array;

typedef struct wf_array_info {
  uint32_t size;
  wf_dtype dtype;
  int32_t rank;
  int32_t quantity;
  wf_extent shape[WF_MAX_RANK];
  int64_t inverse_points; /* the point count of the nearest inverse transform upstream, or 0 */
  int32_t weak;           /* made of literals and indices alone: double precision until it meets an array */
  int32_t reserved;
} wf_array_info;

/* Elementwise operations, with NumPy's broadcasting. Comparisons and logic give 0 or 1. */
enum {
  WF_MAP_NEGATE,
  WF_MAP_ABS,
  WF_MAP_ABS2,
  WF_MAP_ANGLE,
  WF_MAP_CONJ,
  WF_MAP_REAL,
  WF_MAP_IMAG,
  WF_MAP_SQRT,
  WF_MAP_EXP,
  WF_MAP_LOG,
  WF_MAP_LOG10,
  WF_MAP_SIN,
  WF_MAP_COS,
  WF_MAP_FLOOR,
  WF_MAP_ROUND,
  WF_MAP_NOT,

  WF_MAP_ADD = 64,
  WF_MAP_SUBTRACT,
  WF_MAP_MULTIPLY,
  WF_MAP_DIVIDE,
  WF_MAP_MODULO,
  WF_MAP_POWER,
  WF_MAP_COMPLEX,
  WF_MAP_ATAN2,
  WF_MAP_HYPOT,
  WF_MAP_MIN,
  WF_MAP_MAX,
  WF_MAP_LESS,
  WF_MAP_LESS_EQUAL,
  WF_MAP_EQUAL,
  WF_MAP_NOT_EQUAL,
  WF_MAP_AND,
  WF_MAP_OR,

  WF_MAP_WHERE = 128
};

enum { WF_FFT_FORWARD, WF_FFT_INVERSE, WF_FFT_REAL_FORWARD, WF_FFT_REAL_INVERSE };
enum { WF_REDUCE_SUM, WF_REDUCE_MIN, WF_REDUCE_MAX, WF_REDUCE_ARGMAX };

/* A parameter's value. */
enum { WF_VALUE_ABSENT, WF_VALUE_BOOL, WF_VALUE_INTEGER, WF_VALUE_NUMBER, WF_VALUE_TEXT, WF_VALUE_LIST };
typedef struct wf_value {
  int32_t kind;
  int32_t count;   /* of items */
  int64_t integer; /* a bool or an integer */
  double real;     /* an integer or a number */
  double imag;
  const char* text;
  const struct wf_value* items;
} wf_value;

typedef struct wf_argument {
  const char* name;
  wf_value value;
} wf_argument;

/* Axes may be negative. Each call checks its arguments, and carries axis information through to its result. */
typedef struct wf_builder {
  uint32_t size;
  uint32_t reserved;
  wf_reporter reporter; /* its context is the first argument of every call */

  wf_status (*extent_op)(wf_context*, int32_t op, wf_extent a, wf_extent b, wf_extent* result);
  /* Fails, naming the stage, if the length is not known. */
  wf_status (*extent_value)(wf_context*, wf_extent, int64_t* result);

  wf_status (*describe)(wf_context*, wf_array, wf_array_info* result);
  /* The array's name in the config, or "". Valid until `build` returns. */
  const char* (*name_of)(wf_context*, wf_array);
  wf_status (*get_axis)(wf_context*, wf_array, int32_t axis, wf_axis* result);
  wf_status (*with_axis)(wf_context*, wf_array, int32_t axis, const wf_axis*, wf_array* result);
  wf_status (*with_quantity)(wf_context*, wf_array, int32_t quantity, wf_array* result);

  /* These four are weak. `index` and `coord` broadcast against `like`. */
  wf_status (*scalar)(wf_context*, double real, double imag, int32_t is_complex, wf_array* result);
  wf_status (*extent_scalar)(wf_context*, wf_extent, wf_array* result);
  wf_status (*index)(wf_context*, wf_array like, int32_t axis, wf_array* result);
  wf_status (*coord)(wf_context*, wf_array like, int32_t axis, wf_array* result);
  /* Copies `data`. The result is weak if its dtype is float64 or complex128. */
  wf_status (*constant)(wf_context*, wf_dtype, const int64_t* shape, int32_t rank, const void* data, wf_array* result);
  wf_status (*random)(wf_context*, wf_dtype, const wf_extent* shape, int32_t rank, uint32_t seed, wf_array* result);
  /* `input` is the formula's `_`. */
  wf_status (*formula)(wf_context*, const char* text, wf_array input, wf_array* result);

  wf_status (*map)(wf_context*, int32_t op, const wf_array* arguments, int32_t count, wf_array* result);
  /* To an integer type it rounds half to even and saturates. The result is never weak. */
  wf_status (*cast)(wf_context*, wf_array, wf_dtype, wf_array* result);

  wf_status (*reshape)(wf_context*, wf_array, const wf_extent* shape, int32_t rank, wf_array* result);
  wf_status (*broadcast)(wf_context*, wf_array, const wf_extent* shape, int32_t rank, wf_array* result);
  wf_status (*transpose)(wf_context*, wf_array, const int32_t* order, int32_t rank, wf_array* result);
  /* Elements start + i * step for i < count. The step may be negative. */
  wf_status (*slice)(wf_context*, wf_array, int32_t axis, wf_extent start, wf_extent count, int64_t step,
                     wf_array* result);
  wf_status (*pad)(wf_context*, wf_array, int32_t axis, wf_extent before, wf_extent after, wf_array* result);
  wf_status (*roll)(wf_context*, wf_array, int32_t axis, int64_t shift, wf_array* result);
  wf_status (*frame)(wf_context*, wf_array, int32_t axis, int64_t size, int64_t hop, wf_array* result);
  wf_status (*concat)(wf_context*, const wf_array* parts, int32_t count, int32_t axis, wf_array* result);

  /* Unscaled. A real transform's real axis is the last listed, and `real_length` is the inverse's length there. */
  wf_status (*fft)(wf_context*, wf_array, int32_t kind, const int32_t* axes, int32_t count, int64_t real_length,
                   wf_array* result);
  /* Reduced axes stay, with length 1. ARGMAX gives the first largest value's flat index over them, as int64. */
  wf_status (*reduce)(wf_context*, wf_array, int32_t op, const int32_t* axes, int32_t count, wf_array* result);
  /* A cascade of recursive filters, each six numbers b0 b1 b2 a0 a1 a2, with float64 state that starts at zero. */
  wf_status (*scan)(wf_context*, wf_array, int32_t axis, const double* sections, int32_t count, wf_array* result);
  /* numpy.take, with indices rounded down and clamped. */
  wf_status (*gather)(wf_context*, wf_array table, wf_array indices, int32_t axis, wf_array* result);
  /* result[b] is the sum of the values whose bin is b, for 0 <= b < count. Other values are dropped. */
  wf_status (*scatter)(wf_context*, wf_array values, wf_array bins, int64_t count, wf_array* result);
  /* The full convolution over `axes`; other axes broadcast. With one axis, scipy.signal.upfirdn. */
  wf_status (*convolve)(wf_context*, wf_array signal, wf_array taps, const int32_t* axes, int32_t count, int64_t up,
                        int64_t down, wf_array* result);
  /* Reads dtype, rank and shape from each of `outputs`. A result shaped like the first input takes its axes. */
  wf_status (*custom)(wf_context*, const wf_custom*, const wf_array* inputs, int32_t input_count,
                      const wf_array_info* const* outputs, int32_t output_count, wf_array* results);

  /* Applies another stage. A user's plugin comes before a built-in stage of its name, except that a built-in stage
   * always gets the built-in one, and so does the stage that stands in for it. */
  wf_status (*call)(wf_context*, const char* stage, const wf_array* inputs, int32_t input_count,
                    const wf_argument* arguments, int32_t argument_count, wf_array* result);

  /* A table of abi/extensions.h, or null. Ask through WF_HOST_EXTENSION. */
  const void* (*extension)(wf_context*, const char* name);
} wf_builder;

enum {
  WF_PARAM_BOOL,
  WF_PARAM_INTEGER,
  WF_PARAM_NUMBER, /* real */
  WF_PARAM_TEXT,
  WF_PARAM_INTEGERS, /* a list; a lone number arrives as a list of one */
  WF_PARAM_NUMBERS,  /* the same, and they may be complex */
  WF_PARAM_FORMULA,  /* text for the builder's `formula` */
  WF_PARAM_ANY       /* numbers, words and nested lists of them; the stage checks it */
};

enum { WF_PARAM_REQUIRED = 1, WF_PARAM_PRIMARY = 2 /* set by `stage: value` */ };

typedef struct wf_param {
  uint32_t size;
  int32_t type;
  const char* name;
  const char* doc;
  wf_value fallback; /* the default; may be absent */
  double minimum;    /* inclusive bounds on each number; infinite for none */
  double maximum;
  const char* const* choices; /* the words that the parameter accepts, if it has any */
  int32_t choice_count;
  uint32_t flags;
} wf_param;

typedef struct wf_stage {
  uint32_t size;
  int32_t param_count;
  const char* name;
  const char* doc;
  const wf_param* const* params;
  int32_t min_inputs;
  int32_t max_inputs; /* -1 for any number */
  /* `values` has one checked entry for each of `params`. May run on several threads at once. */
  wf_status (*build)(const wf_builder*, const wf_array* inputs, int32_t input_count, const wf_value* values,
                     wf_array* result);
  /* Optional. A table of abi/extensions.h, or null. */
  const void* (*extension)(const char* name);
} wf_stage;

#endif
