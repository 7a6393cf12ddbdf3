// Between a real transform and its inverse, point k is made from points k and n - k of the phase before, and so is
// point n - k. One thread then computes both, in place, which halves the work.
#pragma once

#include <map>

#include "plan/kernel.hpp"

namespace wavefuse::core {

// Computes some points of a phase's input for each value of `axes`, and puts them in the source's tile.
struct TileUpdate {
  int source;
  Variables axes;
  Program program;
  std::vector<Store> stores;  // at points of a row, in C order
};

// The updates that must come before each phase, which then only reads what they leave.
std::multimap<int, TileUpdate> pair_mirror_images(Kernel& kernel);

}  // namespace wavefuse::core
