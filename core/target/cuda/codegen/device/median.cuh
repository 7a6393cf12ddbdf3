// Medians of a box that slides, with a thread for each. Neighbours share their loads in cache.
#pragma once

#include "keys.cuh"
#include "scalar.cuh"

// The value that `rank` others are sorted before. It keeps nothing but a range of keys that holds it, and each pass
// over the box halves that range and draws it in to keys that occur.
template <class T>
INLINE T ranked_cell(const T* first, const i64* offsets, i64 cells, i64 rank) {
  using K = Keys<T>;
  using Key = typename K::Key;
  Key low = K::last, high = ~K::last;
  for (i64 i = 0; i < cells; i++) {
    const Key key = K::key_of(load(first + load(offsets + i)));
    low = key < low ? key : low;
    high = key > high ? key : high;
  }
  if (high == K::last) return K::value_of(high);
  while (low < high) {
    const Key pivot = (low & high) + ((low ^ high) >> 1);
    Key under = low, over = high;
    i64 count = 0;
    for (i64 i = 0; i < cells; i++) {
      const Key key = K::key_of(load(first + load(offsets + i)));
      count += key <= pivot;
      under = key <= pivot && key > under ? key : under;
      over = key > pivot && key < over ? key : over;
    }
    low = count > rank ? low : over;
    high = count > rank ? under : high;
  }
  return K::value_of(low);
}

template <class T>
INLINE T by_halving(const T* first, const i64* offsets, i64 cells) {
  const T upper = ranked_cell(first, offsets, cells, cells / 2);
  return cells % 2 == 1 ? upper : (ranked_cell(first, offsets, cells, cells / 2 - 1) + upper) / 2;
}

template <class T>
INLINE void order(T& low, T& high) {
  const T least = minimum(low, high);
  high = maximum(low, high);
  low = least;
}

// For a box that fits in registers. `network` sorts them, and the compiler keeps only what leads to the middle.
template <int Cells, class T, class Network>
INLINE T by_network(const T* first, const i64* offsets, Network network) {
  T cells[Cells];
  EACH(i, Cells) cells[i] = load(first + load(offsets + i));
  network(cells);
  return Cells % 2 == 1 ? cells[Cells / 2] : (cells[Cells / 2 - 1] + cells[Cells / 2]) / 2;
}

// `layout` has the result's lengths, the input's strides, and the offset of each cell of a box.
template <int Rank, class T, class Median>
INLINE void box_medians(const T* values, T* results, i64 count, const i64* layout, Median median) {
  const i64 place = i64(blockIdx.x) * blockDim.x + threadIdx.x;
  if (place >= count) return;
  i64 rest = place;
  for (int axis = Rank - 1; axis > 0; axis--) {
    values += rest % layout[axis] * layout[Rank + axis];
    rest /= layout[axis];
  }
  results[place] = median(values + rest * layout[Rank], layout + 2 * Rank);
}
