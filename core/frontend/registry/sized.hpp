// Structs that start with their size. The other side's may be older or newer than this build's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "wavefuse/abi.h"

namespace wavefuse::core {

// Copies what the other side wrote. A missing tail is zero.
template <class Struct>
Struct grown(const Struct& theirs) {
  Struct ours{};
  std::memcpy(&ours, &theirs, std::min<std::size_t>(theirs.size, sizeof ours));
  ours.size = sizeof ours;
  return ours;
}

// The size of a struct that one side lends the other to fill, as it was first released.
template <class Struct>
inline constexpr std::size_t first_size = sizeof(Struct);
template <>
inline constexpr std::size_t first_size<wf_axis> = offsetof(wf_axis, source_step);

// Such a struct's stated size. The first release did not look at it, so a plugin may have left it unset.
template <class Struct>
std::size_t stated_size(const Struct& theirs) {
  return theirs.size < sizeof theirs.size || theirs.size % sizeof theirs.size != 0 ? first_size<Struct> : theirs.size;
}

// Takes back a struct of ours that a plugin was given to fill.
template <class Struct>
Struct refilled(Struct lent) {
  lent.size = stated_size(lent);
  return grown(lent);
}

// Fills a plugin's struct as far as it reaches, and sets its size to what was written. A plugin of the first release
// can have no more room than that release's struct, whatever its `size` holds.
template <class Struct>
void write_sized(Struct& theirs, Struct ours, bool first_release) {
  ours.size = std::min(stated_size(theirs), first_release ? first_size<Struct> : sizeof ours);
  std::memcpy(&theirs, &ours, ours.size);
}

}  // namespace wavefuse::core
