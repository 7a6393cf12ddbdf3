// Medians of a box that slides, with a thread for each. It keeps nothing but a range of keys that holds the median, and
// each pass over the box halves that range and draws it in to keys that occur. Neighbours share their loads in cache.
#pragma once

#include "keys.cuh"

// The value that `rank` others are sorted before.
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

// `layout` has the result's lengths, the input's strides, and the offset of each cell of a box.
template <int Rank, class T>
INLINE void box_medians(const T* values, T* results, i64 count, const i64* layout, i64 cells) {
  const i64 place = i64(blockIdx.x) * blockDim.x + threadIdx.x;
  if (place >= count) return;
  i64 rest = place;
  for (int axis = Rank - 1; axis > 0; axis--) {
    values += rest % layout[axis] * layout[Rank + axis];
    rest /= layout[axis];
  }
  values += rest * layout[Rank];
  const T upper = ranked_cell(values, layout + 2 * Rank, cells, cells / 2);
  results[place] = cells % 2 == 1 ? upper : (ranked_cell(values, layout + 2 * Rank, cells, cells / 2 - 1) + upper) / 2;
}
