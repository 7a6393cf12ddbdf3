// Recursive filters in parallel. A lane is one real sequence of an array of shape (outer, length, inner). Each thread
// filters one segment of a lane from rest, the states at the segments' ends are carried along the lane, and then each
// thread filters its segment again from its true state. Lanes never mix, and the order of operations is fixed.
#pragma once

#include "complex.cuh"

extern __shared__ double2 shared[];

constexpr int scan_threads = 128;
constexpr int scan_group = 64;  // states that one thread carries along

// In transposed direct form II. With `Order` 1 it is one section with one pole and no zeros, such as a running sum,
// which must stay infinite after an infinite sample.
template <int Sections, int Order>
struct Filter {
  double state[Order];

  INLINE void start_from(const double* from) { EACH(i, Order) state[i] = from == nullptr ? 0 : from[i]; }
  INLINE void save(double* to) const { EACH(i, Order) to[i] = state[i]; }

  // Each section is b0 b1 b2 a1 a2.
  INLINE double step(const double* sections, double x) {
    EACH(s, Sections) {
      const double* c = sections + 5 * s;
      const double y = c[0] * x + state[2 * s];
      if constexpr (Order == 1) {
        state[0] = -c[3] * y;
      } else {
        state[2 * s] = c[1] * x + state[2 * s + 1] - c[3] * y;
        state[2 * s + 1] = c[2] * x - c[4] * y;
      }
      x = y;
    }
    return x;
  }

  // Moves on past a stretch that takes a state of zero to `gained`. An unstable filter's `decay` may be infinite.
  INLINE void skip(const double* decay, const Filter& gained) {
    Filter next = gained;
    for (int i = 0; i < Order; i++) {
      for (int j = 0; j < Order; j++) next.state[i] += state[j] == 0 ? 0 : decay[i * Order + j] * state[j];
    }
    *this = next;
  }
};

struct ScanShape {
  i64 outer;
  i64 length;
  i64 inner;
  i64 segment_length;
};

// States lie as (segment, lane, 2 * Sections). Without an `output` it writes each segment's last state to `states`.
// With one it starts from them, if they are not null, and writes the state after `checkpoint` samples to `kept`.
// Samples pass through shared memory, so that `Width` neighbouring lanes by many steps move as one run.
template <class T, int Sections, int Order, int Width>
INLINE void filter_segments(const T* input, T* output, const double* table, double* states, double* kept,
                            i64 checkpoint, ScanShape shape) {
  constexpr int steps = 128 / sizeof(T);
  i64* const starts = reinterpret_cast<i64*>(shared);
  i64* const counts = starts + scan_threads;
  T* const tile = reinterpret_cast<T*>(counts + scan_threads);

  const i64 segments = (shape.length + shape.segment_length - 1) / shape.segment_length;
  const i64 thread = static_cast<i64>(blockIdx.x) * scan_threads + threadIdx.x;
  const i64 row = thread / shape.inner / segments;
  const i64 segment = thread / shape.inner % segments;
  const i64 lane = row * shape.inner + thread % shape.inner;
  const i64 first = segment * shape.segment_length;
  const i64 left = row < shape.outer ? shape.length - first : 0;
  const i64 count = left < shape.segment_length ? left : shape.segment_length;
  starts[threadIdx.x] = (row * shape.length + first) * shape.inner + thread % shape.inner;
  counts[threadIdx.x] = count;

  double sections[5 * Sections];
  EACH(i, 5 * Sections) sections[i] = load(table + i);
  double* const own =
      states == nullptr ? nullptr : states + (segment * shape.outer * shape.inner + lane) * 2 * Sections;
  Filter<Sections, Order> filter;
  filter.start_from(output != nullptr && count > 0 ? own : nullptr);

  for (i64 done = 0; done < shape.segment_length; done += steps) {
    const auto each_sample = [&](auto move) {
      EACH(round, steps) {
        const int element = round * scan_threads + threadIdx.x;
        const int owner = element / (steps * Width) * Width + element % Width;
        const int step = element / Width % steps;
        if (done + step < counts[owner]) move(owner * (steps + 1) + step, starts[owner] + (done + step) * shape.inner);
      }
    };
    __syncthreads();
    each_sample([&](int place, i64 offset) { tile[place] = load(input + offset); });
    __syncthreads();
    T* const samples = tile + threadIdx.x * (steps + 1);
    for (int step = 0; step < steps && done + step < count; step++) {
      samples[step] = static_cast<T>(filter.step(sections, samples[step]));
      if (first + done + step + 1 == checkpoint) filter.save(kept + lane * 2 * Sections);
    }
    __syncthreads();
    if (output != nullptr) each_sample([&](int place, i64 offset) { output[offset] = tile[place]; });
  }
  if (output == nullptr && count > 0) filter.save(own);
}

// Each thread takes one lane of a group of `count` states. Going up, it writes what the group gains from rest to
// `groups`. Going down, it starts from there, if that is not null, and replaces each gain with the state before it.
template <int Sections, int Order>
INLINE void carry_states(double* states, double* groups, const double* decay, i64 count, i64 lanes, bool up) {
  const i64 thread = static_cast<i64>(blockIdx.x) * scan_threads + threadIdx.x;
  const i64 first = thread / lanes * scan_group;
  if (first >= count) return;
  double* const group = groups == nullptr ? nullptr : groups + thread * 2 * Sections;
  Filter<Sections, Order> filter;
  filter.start_from(up ? nullptr : group);
  for (i64 at = first; at < first + scan_group && at < count; at++) {
    double* const place = states + (at * lanes + thread % lanes) * 2 * Sections;
    Filter<Sections, Order> gained;
    gained.start_from(place);
    if (!up) filter.save(place);
    filter.skip(decay, gained);
  }
  if (up) filter.save(group);
}
