// Recursive filters in parallel, on an array seen as (outer, length, inner). A stretch of samples is filtered from rest
// to find what its state gains, the gains are carried along the sequence, and then the stretch is filtered again from
// its true state. Sequences never mix, and the order of operations is fixed.
//
// read(outer, position, inner) gives a sample, and write(outer, position, inner, value) takes a result.
#pragma once

#include "look_back.cuh"

extern __shared__ double2 shared[];

constexpr int scan_threads = 256;
constexpr int scan_group = 64;  // states that one thread carries along

INLINE double widened(double x) { return x; }
template <class T>
INLINE c64 widened(Complex<T> x) {
  return {x.re, x.im};
}
template <class T>
INLINE void narrow(double x, T& to) {
  to = T(x);
}
template <class T>
INLINE void narrow(c64 x, Complex<T>& to) {
  to = {T(x.re), T(x.im)};
}
INLINE double from_lower_lane(double x, int distance) { return __shfl_up_sync(~0U, x, distance); }
INLINE c64 from_lower_lane(c64 x, int distance) {
  return {from_lower_lane(x.re, distance), from_lower_lane(x.im, distance)};
}
// Zero, if x is.
INLINE double decayed(double x, double factor) { return x == 0 ? 0 : x * factor; }
INLINE c64 decayed(c64 x, double factor) { return {decayed(x.re, factor), decayed(x.im, factor)}; }

// In transposed direct form II. With `Order` 1 it is one section with one pole and no zeros, which must stay infinite
// after an infinite sample. The decay of one that `Overflows` may be infinite, and one that only `Sums` has none.
template <class Sample, int Sections, int Order, bool Overflows, bool Sums>
struct Filter {
  using T = Sample;
  using Wide = decltype(widened(T{}));
  static constexpr int order = Order;
  static constexpr int stored = 2 * Sections;
  Wide state[Order];

  INLINE void start_from(const Wide* from) { EACH(i, Order) state[i] = from == nullptr ? Wide{} : from[i]; }
  INLINE void save(Wide* to) const { EACH(i, Order) to[i] = state[i]; }

  // Each section is b0 b1 b2 a1 a2.
  INLINE T step(const double* sections, T sample) {
    Wide x = widened(sample);
    EACH(s, Sections) {
      const double* c = sections + 5 * s;
      const Wide y = x * c[0] + state[2 * s];
      if constexpr (Order == 1) {
        state[0] = y * -c[3];
      } else {
        state[2 * s] = x * c[1] + state[2 * s + 1] - y * c[3];
        state[2 * s + 1] = x * c[2] - y * c[4];
      }
      x = y;
    }
    narrow(x, sample);
    return sample;
  }

  // Adds what becomes of an earlier state. A section never hears a later one, so half of the matrix is zero.
  INLINE void inherit(const Filter& earlier, const double* decay, int stride = 1) {
    constexpr int unrolled = Order <= 16 ? Order : 1;
    _Pragma("unroll unrolled") for (int i = 0; i < Order; i++) {
      EACH(j, Order) {
        if (j > (i | 1)) continue;
        const double factor = Sums ? 1 : load(decay + (i * Order + j) * stride);
        state[i] = state[i] + (Overflows ? decayed(earlier.state[j], factor) : earlier.state[j] * factor);
      }
    }
  }
};

// A sequence may be cut into segments, whose states lie as (segment, sequence). A run that `writes` starts from them,
// if they are not null, and leaves the state after `checkpoint` samples in `kept`. Any other run stores their gains.
template <class Wide, class Int>
struct ScanJob {
  Int outer, length, inner, segment_length, segments, checkpoint;
  Wide* states;
  Wide* kept;
  bool writes;
};

// For samples that lie side by side. A team of threads takes a segment, `Run` samples each at a time, which pass
// through shared memory. `powers` holds the decay over 1, 2, 4, 8, 16 and 32 runs, and then, with the matrices
// interleaved, over 0 to 31. Unless it `Loops`, a segment is one team's load. With `Levels`, such segments
// look back through `posts`, for which `powers` goes on, and `states` has only the first's.
template <class F, int Team, int Run, int Inner, bool Loops, int Levels, bool Keeps, class Int, class Read, class Write>
INLINE void scan_rows(const ScanJob<typename F::Wide, Int> job, const double* sections, const double* powers,
                      Post<F>* posts, Read read, Write write) {
  using T = typename F::T;
  constexpr int teams = scan_threads / Team, span = Team * Run, pitch = Run | 1, matrix = F::order * F::order;
  const int thread = threadIdx.x;
  __builtin_assume(thread >= 0 && thread < scan_threads);
  const int team = thread / Team, member = thread % Team, lane = member % 32;
  F* const gains = reinterpret_cast<F*>(shared);  // of each warp
  F* const carried = gains + scan_threads / 32;
  T* const tile = reinterpret_cast<T*>(carried + 1);

  struct Segment {
    Int outer, inner, number;
  };
  const auto segment_of = [&](int which) {
    const Int all = Int(blockIdx.x) * teams + which, rest = all / Inner;
    __builtin_assume(all >= 0 && job.segments > 0);
    return Loops || Levels > 0 ? Segment{rest / job.segments, all % Inner, rest % job.segments}
                               : Segment{rest, all % Inner, 0};
  };
  const Segment own = segment_of(team);
  const Int first = own.number * job.segment_length;
  const auto place_of = [&](int k) {
    if (scan_threads % Run == 0) return k * (scan_threads / Run * pitch) + thread / Run * pitch + thread % Run;
    return int(unsigned(k * scan_threads + thread) / Run * pitch + unsigned(k * scan_threads + thread) % Run);
  };
  const auto each_sample = [&](Int start, auto use) {
    // Only the end of a long sequence pays for the tests.
    if (teams == 1 && job.length - start >= span) {
      EACH(k, Run) use(k, true, own, start + thread + k * scan_threads);
      return;
    }
    EACH(k, Run) {
      const unsigned element = k * scan_threads + thread;
      const Segment its = teams == 1 ? own : segment_of(element / span);
      const Int position = start + int(teams == 1 ? element : element % span);
      use(k, its.outer < job.outer && position < job.length, its, position);
    }
  };
  T ahead[Run];
  const auto fetch = [&](Int start) {
    each_sample(start, [&](int k, bool exists, Segment its, Int position) {
      ahead[k] = exists ? read(its.outer, position, its.inner) : T{};
    });
  };

  const i64 sequence = i64(own.outer) * Inner + own.inner;
  const bool live = own.outer < job.outer;
  auto* const slot = job.states == nullptr || (Levels > 0 && own.number > 0)
                         ? nullptr
                         : job.states + (own.number * i64(job.outer) * Inner + sequence) * F::stored;
  const Int end = Loops && job.length - first > job.segment_length ? first + job.segment_length : job.length;
  fetch(first);
  for (Int start = first;; start += span) {
    const bool last = !Loops || end - start <= span;
    EACH(k, Run) tile[place_of(k)] = ahead[k];
    __syncthreads();
    if (!last) fetch(start + span);

    F before, filter;
    before.start_from(start != first ? carried->state : job.writes && live ? slot : nullptr);
    T* const samples = tile + thread * pitch;
    filter.start_from(nullptr);
    if constexpr (Team > 1) {
      _Pragma("unroll 8") for (int k = 0; k < Run; k++) filter.step(sections, samples[k]);
    }
    F gain = filter;
    const auto lower = [&](const F& from, int distance) {
      F other;
      EACH(i, F::order) other.state[i] = from_lower_lane(from.state[i], distance);
      return other;
    };
    if constexpr (Team > 1) {
      EACH(level, 5) {
        if (1 << level >= Team) continue;
        const F other = lower(filter, 1 << level);
        if (lane >= 1 << level) filter.inherit(other, powers + level * matrix);
      }
      if (Team > 32 && lane == 31) gains[thread / 32] = filter;
      filter = lower(filter, 1);
    }
    __syncthreads();
    const auto after_warps = [&](F state, int warps) {
      for (int warp = 0; warp < warps; warp++) {
        F after = gains[team * (Team / 32) + warp];
        after.inherit(state, powers + 5 * matrix);
        state = after;
      }
      return state;
    };
    if constexpr (Levels > 0) {
      if (thread < 32) {
        const F earlier = look_back<Levels>(after_warps(before, Team / 32), own.number, job.segments,
                                            posts + sequence * 2 * (job.segments + Levels), powers + 38 * matrix);
        if (thread == 0) *carried = own.number > 0 ? earlier : before;
      }
      __syncthreads();
      before = *carried;
    }
    before = after_warps(before, member / 32);
    if (lane == 0) {
      filter = before;
    } else if (Loops || Team > 32 || job.states != nullptr) {
      filter.inherit(before, powers + 6 * matrix + lane, 32);
    }

    if (!Loops || job.writes) {
      _Pragma("unroll 8") for (int k = 0; k < Run; k++) {
        samples[k] = filter.step(sections, samples[k]);
        if (Keeps && live && start + member * Run + k + 1 == job.checkpoint)
          filter.save(job.kept + sequence * F::stored);
      }
    } else {
      gain.inherit(filter, powers);
      filter = gain;
      if (last && member == Team - 1) filter.save(slot);
    }
    if (Loops && member == Team - 1) *carried = filter;
    __syncthreads();
    if (!Loops || job.writes) {
      each_sample(start, [&](int k, bool exists, Segment its, Int position) {
        if (exists) write(its.outer, position, its.inner, tile[place_of(k)]);
      });
    }
    if (last) break;
  }
}

// For sequences that lie side by side. A thread takes a segment, and loads `Run` samples at a time.
template <class F, int Run, bool Keeps, class Int, class Read, class Write>
INLINE void scan_columns(const ScanJob<typename F::Wide, Int> job, const double* sections, Read read, Write write) {
  const Int thread = Int(blockIdx.x) * scan_threads + threadIdx.x;
  const Int inner = thread % job.inner, segment = thread / job.inner % job.segments;
  const Int outer = thread / job.inner / job.segments;
  if (outer >= job.outer) return;
  const i64 sequence = i64(outer) * job.inner + inner;
  auto* const slot =
      job.states == nullptr ? nullptr : job.states + (segment * i64(job.outer) * job.inner + sequence) * F::stored;
  const Int first = segment * job.segment_length;
  const Int end = job.length - first > job.segment_length ? first + job.segment_length : job.length;

  F filter;
  filter.start_from(job.writes ? slot : nullptr);
  for (Int start = first; start < end; start += Run) {
    typename F::T samples[Run];
    EACH(k, Run) if (start + k < end) samples[k] = read(outer, start + k, inner);
    EACH(k, Run) if (start + k < end) {
      const auto result = filter.step(sections, samples[k]);
      if (job.writes) write(outer, start + k, inner, result);
      if (Keeps && start + k + 1 == job.checkpoint) filter.save(job.kept + sequence * F::stored);
    }
  }
  if (!job.writes) filter.save(slot);
}

// Each thread takes one sequence of a group of `count` states. Going up, it writes what the group gains from rest to
// `groups`. Going down, it starts from there, if that is not null, and replaces each gain with the state before it.
template <class F>
INLINE void carry_states(typename F::Wide* states, typename F::Wide* groups, const double* decay, i64 count,
                         i64 sequences, bool up) {
  const i64 thread = i64(blockIdx.x) * scan_threads + threadIdx.x;
  const i64 first = thread / sequences * scan_group;
  if (first >= count) return;
  auto* const group = groups == nullptr ? nullptr : groups + thread * F::stored;
  F filter;
  filter.start_from(up ? nullptr : group);
  constexpr int batch = sizeof(F) <= 16 ? 16 : sizeof(F) <= 64 ? 4 : 1;  // loads in flight
  for (i64 start = first; start < first + scan_group && start < count; start += batch) {
    const auto place = [&](int k) { return states + ((start + k) * sequences + thread % sequences) * F::stored; };
    F gains[batch];
    EACH(k, batch) if (start + k < count) gains[k].start_from(place(k));
    EACH(k, batch) if (start + k < count) {
      if (!up) filter.save(place(k));
      gains[k].inherit(filter, decay);
      filter = gains[k];
    }
  }
  if (up) filter.save(group);
}
