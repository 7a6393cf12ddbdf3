// Reads an element in two steps: its main load, and later the maps on it. A warp stops at the first instruction that
// needs a load, so with a map straight after it, even a conjugate, nothing would be done while the load is on its way.
#pragma once

#include "complex.cuh"

// `Read` takes a position, and then a function to which it hands its main load.
template <class Loaded, class Read>
struct Prefetcher {
  using Raw = Loaded;
  Read read;

  template <class... At>
  INLINE Raw start(At... at) const {
    Raw raw{};
    read(at..., [&](auto load) { return raw = load(); });
    return raw;
  }
  template <class... At>
  INLINE auto finish(Raw raw, At... at) const {
    return read(at..., [&](auto) { return raw; });
  }
  template <class... At>
  INLINE auto operator()(At... at) const {
    return read(at..., [](auto load) { return load(); });
  }
};
